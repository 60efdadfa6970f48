import { create } from 'zustand';

interface Layout {
  /** The bottom panel takes the place of the view. */
  enlarged: boolean;
  /** The tab of the left panel. */
  side: string;
  dialog?: 'shortcuts' | 'gallery';
}

export const useLayout = create<Layout>(() => ({ enlarged: false, side: 'Examples' }));

export const toggleEnlarged = (): void => useLayout.setState(({ enlarged }) => ({ enlarged: !enlarged }));

export const showDialog = (dialog: Layout['dialog']): void => useLayout.setState({ dialog });
