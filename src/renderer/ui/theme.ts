import { useSyncExternalStore } from 'react';

const query = matchMedia('(prefers-color-scheme: dark)');

function subscribe(changed: () => void): () => void {
  query.addEventListener('change', changed);
  return () => query.removeEventListener('change', changed);
}

/** For canvases, which style sheets do not reach. */
export const useDark = (): boolean => useSyncExternalStore(subscribe, () => query.matches);

export const cssColour = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export const seriesColour = (index: number): string => cssColour(`series-${index % 6}`);
