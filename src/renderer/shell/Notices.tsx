import { X } from 'lucide-react';
import { notifyOnError, dismiss, useNotices } from '../state/notices';
import { Button } from '../ui/controls';

export function Notices() {
  const notices = useNotices((state) => state.notices);
  return (
    <div className="notices">
      {notices.map((notice) => (
        <div key={notice.text} className={`notice ${notice.tone}`} role={notice.tone === 'error' ? 'alert' : 'status'}>
          <p>{notice.text}</p>
          {notice.action && (
            <Button
              onClick={() =>
                notice.action && notifyOnError(notice.action.run().then((done) => done && dismiss(notice)))
              }
            >
              {notice.action.label}
            </Button>
          )}
          <Button icon={X} className="quiet" label="Dismiss" onClick={() => dismiss(notice)} />
        </div>
      ))}
    </div>
  );
}
