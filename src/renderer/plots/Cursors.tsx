import { X } from 'lucide-react';
import { Button } from '../ui/controls';
import { percent } from '../ui/numbers';
import { differenceOf, formatCursorValue, type Reading, type CursorValue } from './readings';
import { shareOf, type Viewport } from './zoom';

const inView = (share: number): boolean => share >= -1e-6 && share <= 1 + 1e-6;

function Cursor({ shown, reading, name }: { shown: Viewport; reading: Reading; name?: string }) {
  const x = shareOf(shown.x, reading.x);
  const y = shareOf(shown.y, reading.y ?? NaN);
  if (!inView(x)) return null;
  return (
    <div className={name ? 'cursor marked' : 'cursor'} style={{ left: percent(x) }}>
      {name && <b>{name}</b>}
      {inView(y) && <i style={{ bottom: percent(y) }} />}
    </div>
  );
}

function Values({ label, values }: { label: string; values: CursorValue[] }) {
  return (
    <output aria-label={label} aria-live="off">
      {values.map((value, i) => (
        <span key={i}>
          <span className="muted" style={{ color: value.colour }}>
            {value.name}
          </span>{' '}
          {formatCursorValue(value, i === 0)}{' '}
        </span>
      ))}
    </output>
  );
}

interface CursorsProps {
  shown: Viewport;
  /** The reading under the pointer. */
  reading?: Reading;
  marks: Reading[];
  onClear: () => void;
}

/** Draws the cursor and the marks, with their values. Until a second mark is set, differences go to the cursor. */
export function Cursors({ shown, reading, marks, onClear }: CursorsProps) {
  const first = marks.at(0);
  const second = marks.at(1) ?? (reading?.x === first?.x && reading?.y === first?.y ? undefined : reading);
  const near = reading ?? marks.at(-1);
  if (!near) return null;
  return (
    <>
      {marks.map((mark, i) => (
        <Cursor key={i} shown={shown} reading={mark} name={'AB'[i]} />
      ))}
      {reading && <Cursor shown={shown} reading={reading} />}
      <div className={shareOf(shown.x, near.x) > 0.5 ? 'values' : 'values right'}>
        {reading && <Values label="Under the cursor" values={reading.values} />}
        {first && (
          <p>
            {second ? (
              <Values label="Between the marks" values={differenceOf(first, second)} />
            ) : (
              <Values label="At the mark" values={first.values} />
            )}
            <Button className="quiet" icon={X} label="Clear the marks" onClick={onClear} />
          </p>
        )}
      </div>
    </>
  );
}
