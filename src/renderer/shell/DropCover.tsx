import { FileDown } from 'lucide-react';
import { useEffect, useState } from 'react';

/** Covers the window while files are dragged over it. The preload script handles the drop, since only it sees paths. */
export function DropCover() {
  const [shown, setShown] = useState(false);
  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    const hover = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setShown(true);
    };
    addEventListener('dragover', hover, { signal });
    addEventListener('dragleave', ({ relatedTarget }) => relatedTarget ?? setShown(false), { signal });
    addEventListener('drop', () => setShown(false), { signal });
    return () => stop.abort();
  }, []);
  if (!shown) return null;
  return (
    <div className="drop-cover">
      <FileDown size={36} aria-hidden />
      Drop an experiment or a results folder to open it
    </div>
  );
}
