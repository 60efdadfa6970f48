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

/** Renders a component again when the theme changes. Canvases need that, since style sheets do not reach them. */
export const useDark = (): boolean => useTheme(({ dark }) => dark);

export const cssColour = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

const SERIES_COLOURS = 6;

export const seriesColour = (index: number): string => cssColour(`series-${index % SERIES_COLOURS}`);

/** The same colour as a CSS variable, which follows the theme by itself. */
export const seriesVariable = (index: number): string => `var(--series-${index % SERIES_COLOURS})`;

/** The red, green and blue of `#rrggbb` or `rgb(r, g, b)`, which are the two forms that d3's colour maps give. */
export const rgbOf = (colour: string): number[] =>
  colour.startsWith('#')
    ? [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16))
    : (colour.match(/\d+/g) ?? []).map(Number);
