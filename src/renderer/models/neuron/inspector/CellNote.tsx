/** Shows a cell's source and equations in the inspector, below its keys. */
import { ChartSpline } from 'lucide-react';
import { PRESET_NOTES } from '../../../../core/neuron/presets';
import { ownValue } from '../../../../core/schema/fields';
import { childOf, valueAt } from '../../../../core/schema/tree';
import { useDocument } from '../../../state/document';
import { useLayout } from '../../../state/layout';
import { Button } from '../../../ui/controls';
import { showChannel } from './ChannelEditor';
import { equationsOf } from './equations';

export function CellNote({ path }: { path: string }) {
  const cell = useDocument(({ single }) => valueAt(single.experiment.filled, path.replace(/\.\w+$/, '')));
  const note = ownValue(PRESET_NOTES, childOf(cell, 'preset'));
  return (
    <div className="cell-note">
      {note && (
        <>
          <p>
            <b>{note.title}.</b> {note.about}
          </p>
          <cite>{note.source}</cite>
        </>
      )}
      <details>
        <summary>Equations</summary>
        {equationsOf(cell).map((lines) => (
          <div key={lines[0]} className="equations">
            {lines.map((line, i) => (
              <code key={i}>{line}</code>
            ))}
          </div>
        ))}
        <p>In mV, ms, mS/cm², µA/cm² and mM.</p>
      </details>
    </div>
  );
}

export function PlotGates({ path }: { path: string }) {
  const gated = useDocument(({ single }) => JSON.stringify(valueAt(single.experiment.filled, path)) !== '{}');
  const elsewhere = useLayout(({ tab }) => tab !== 'Channels');
  if (!gated || !elsewhere) return null;
  return (
    <Button icon={ChartSpline} className="quiet add" onClick={() => showChannel(path.replace(/\.gates$/, ''))}>
      Plot the gates
    </Button>
  );
}
