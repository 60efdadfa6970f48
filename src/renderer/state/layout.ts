import { create } from 'zustand';

interface WindowLayout {
  /** Whether the bottom panel covers the main view. */
  enlarged: boolean;
  /** The open tab of the left panel. */
  side: string;
  /** The open tab of the bottom panel. */
  tab: string;
  dialog?: 'shortcuts' | 'gallery' | 'remote';
}

export const useLayout = create<WindowLayout>(() => ({ enlarged: false, side: 'Examples', tab: 'Live' }));

export const showTab = (tab: string): void => useLayout.setState({ tab });

export const toggleEnlarged = (): void => useLayout.setState(({ enlarged }) => ({ enlarged: !enlarged }));

export const showDialog = (dialog: WindowLayout['dialog']): void => useLayout.setState({ dialog });
