import { EXAMPLES } from '../../core/examples';
import { useDocument } from '../state/document';
import { openExample } from '../state/files';
import { attempt } from '../state/notices';

export function Examples() {
  const open = useDocument(({ name, hasFile }) => (hasFile ? undefined : name));
  return (
    <nav className="examples" aria-label="Examples">
      <h2>Examples</h2>
      {EXAMPLES.map((example) => {
        const current = `${example.name}.json` === open;
        return (
          <div key={example.name} className={current ? 'example current' : 'example'}>
            <button
              type="button"
              aria-current={current}
              title={example.about}
              onClick={() => attempt(openExample(example))}
            >
              {example.title}
            </button>
            {current && <p>{example.about}</p>}
            {current && <p className="hint">{example.hint}</p>}
          </div>
        );
      })}
    </nav>
  );
}
