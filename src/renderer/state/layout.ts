import { create } from 'zustand';

interface WindowLayout {
  /** The bottom panel takes the place of the view. */
  enlarged: boolean;
  /** The tab of the left panel. */
  side: string;
  dialog?: 'shortcuts' | 'gallery';
}

export const useLayout = create<WindowLayout>(() => ({ enlarged: false, side: 'Examples' }));

export const toggleEnlarged = (): void => useLayout.setState(({ enlarged }) => ({ enlarged: !enlarged }));

export const showDialog = (dialog: WindowLayout['dialog']): void => useLayout.setState({ dialog });
