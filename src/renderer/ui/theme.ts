import { create, type StoreApi } from 'zustand';
import type { Preferences } from '../../core/bridge/desktop';

const system = matchMedia('(prefers-color-scheme: dark)');
const useTheme = create(() => ({ dark: false }));

/** Keeps the page in the preferred theme. */
export function followTheme(preferences: StoreApi<Preferences>): void {
  const apply = (): void => {
    const { theme } = preferences.getState();
    const dark = theme === 'system' ? system.matches : theme === 'dark';
    // The style changes before subscribers are told, so that a canvas reads the new colours.
    document.documentElement.dataset.theme = dark ? 'dark' : 'light';
    useTheme.setState({ dark });
  };
  system.addEventListener('change', apply);
  preferences.subscribe(apply);
  apply();
}

/** For canvases, which style sheets do not reach. */
export const useDark = (): boolean => useTheme(({ dark }) => dark);

export const cssColour = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export const seriesColour = (index: number): string => cssColour(`series-${index % 6}`);
