import { create } from 'zustand';
import { useDocument } from './document';

/** The entry that was picked in the view. The inspector unfolds it. */
export const useSelection = create<{ path?: string }>(() => ({}));

export const select = (path: string | undefined): void => useSelection.setState({ path });

useDocument.subscribe((now, before) => {
  if (now.generation !== before.generation) select(undefined);
});
