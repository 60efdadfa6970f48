import { showDialog } from '../state/layout';
import { Dialog } from '../ui/Dialog';
import { commands, type Command } from './commands';
import { keyLabels } from './key-bindings';
import './dialogs.css';

/** The keys that the focused control handles by itself. */
const IN_CONTROLS = [
  { label: 'Next or previous control', keys: ['Tab', 'Shift+Tab'] },
  { label: 'Move a tab, slider or divider', keys: ['Left', 'Right'] },
  { label: 'Take what was typed', keys: ['Enter'] },
  { label: 'Drop it, or leave a tool or dialog', keys: ['Esc'] },
  { label: 'Remove the selection in a scene', keys: ['Delete'] },
];

const IN_PLOTS = [
  { label: 'Read the next value', keys: ['Left', 'Right'] },
  { label: 'Set mark A, then B', keys: ['Enter'] },
  { label: 'Zoom in or out', keys: ['=', '-'] },
  { label: 'Move when zoomed', keys: ['Shift+Left', 'Shift+Right'] },
  { label: 'Show all', keys: ['0'] },
];

function Listing({ title, entries }: { title: string; entries: Pick<Command, 'label' | 'keys'>[] }) {
  return (
    <section>
      <h3>{title}</h3>
      <dl>
        {entries
          .filter(({ keys }) => keys)
          .map(({ label, keys = [] }) => (
            <div key={label}>
              <dt>{label.replace('…', '')}</dt>
              {keys.map((binding) => (
                <dd key={binding}>
                  {keyLabels(binding).map((cap) => (
                    <kbd key={cap}>{cap}</kbd>
                  ))}
                </dd>
              ))}
            </div>
          ))}
      </dl>
    </section>
  );
}

export function Shortcuts() {
  return (
    <Dialog title="Keyboard shortcuts" className="shortcuts" onClose={() => showDialog(undefined)}>
      <div className="listings">
        {Object.entries(commands()).map(([menu, entries]) => (
          <Listing key={menu} title={menu} entries={entries} />
        ))}
        <Listing title="In a control" entries={IN_CONTROLS} />
        <Listing title="In a plot" entries={IN_PLOTS} />
      </div>
    </Dialog>
  );
}
