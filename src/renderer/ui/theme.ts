import { create } from 'zustand';
import { usePreferences } from '../state/preferences';

const system = matchMedia('(prefers-color-scheme: dark)');
const useTheme = create(() => ({ dark: false }));

/** The colours change before anyone is told, so that a canvas reads the new ones. */
function applyTheme(): void {
  const { theme } = usePreferences.getState();
  const dark = theme === 'system' ? system.matches : theme === 'dark';
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
  useTheme.setState({ dark });
}

export function followTheme(): void {
  system.addEventListener('change', applyTheme);
  usePreferences.subscribe(applyTheme);
  applyTheme();
}

/** For canvases, which style sheets do not reach. */
export const useDark = (): boolean => useTheme(({ dark }) => dark);

export const cssColour = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export const seriesColour = (index: number): string => cssColour(`series-${index % 6}`);
