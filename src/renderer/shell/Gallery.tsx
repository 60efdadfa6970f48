import { FileText } from 'lucide-react';
import { EXAMPLE_GROUPS } from '../../core/examples';
import { openExample, openRecent, useRecent } from '../state/files';
import { showDialog } from '../state/layout';
import { notifyOnError } from '../state/notices';
import { Button } from '../ui/controls';
import { Dialog } from '../ui/Dialog';
import './dialogs.css';

const close = (): void => showDialog(undefined);

function leaveFor(opening: Promise<void>): void {
  close();
  notifyOnError(opening);
}

export function Gallery() {
  const recent = useRecent((state) => state.files);
  return (
    <Dialog title="Gallery" className="gallery" onClose={close}>
      {recent.length > 0 && (
        <section>
          <h3>Recent files</h3>
          <div className="recent">
            {recent.map((file) => (
              <Button key={file.path} icon={FileText} title={file.path} onClick={() => leaveFor(openRecent(file))}>
                <span>{file.name}</span>
              </Button>
            ))}
          </div>
        </section>
      )}
      {Object.entries(EXAMPLE_GROUPS).map(([heading, examples]) => (
        <section key={heading}>
          <h3>{heading}</h3>
          <div className="cards">
            {examples.map((example) => (
              <button key={example.name} type="button" onClick={() => leaveFor(openExample(example))}>
                <strong>{example.title}</strong>
                <span className="muted">{example.about}</span>
                <span className="try">
                  <b>Try:</b> {example.hint}
                </span>
              </button>
            ))}
          </div>
        </section>
      ))}
    </Dialog>
  );
}
