import { Fragment } from 'react';
import { EXAMPLE_GROUPS, type Example } from '../../core/examples';
import { useDocument } from '../state/document';
import { openExample } from '../state/files';
import { notifyOnError } from '../state/notices';

const reveal = (element: HTMLElement | null): void => void element?.scrollIntoView({ block: 'nearest' });

function Entry({ example }: { example: Example }) {
  const current = useDocument(({ name, hasFile }) => !hasFile && name === `${example.name}.json`);
  return (
    <div ref={current ? reveal : undefined} className={current ? 'example current' : 'example'}>
      <button
        type="button"
        aria-current={current}
        title={example.about}
        onClick={() => notifyOnError(openExample(example))}
      >
        {example.title}
      </button>
      {current && <p>{example.about}</p>}
      {current && <p className="hint">{example.hint}</p>}
    </div>
  );
}

export function Examples() {
  return (
    <nav className="examples" aria-label="Examples">
      {Object.entries(EXAMPLE_GROUPS).map(([heading, examples]) => (
        <Fragment key={heading}>
          <h2>{heading}</h2>
          {examples.map((example) => (
            <Entry key={example.name} example={example} />
          ))}
        </Fragment>
      ))}
    </nav>
  );
}
