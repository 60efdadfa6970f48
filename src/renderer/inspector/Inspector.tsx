import { useState } from 'react';
import { LEADING_KEYS } from '../neuron/forms';
import { useDocument } from '../state/document';
import { FieldView, Section } from './FieldView';
import './inspector.css';

function Sections() {
  const { model, filled } = useDocument(({ single }) => single.experiment);
  const { fields } = model.schema;
  const view = (key: string) => <FieldView key={key} field={fields[key]} path={key} value={filled[key]} />;
  // Empty sections go to the end. The order is fixed on opening, so that nothing jumps during an edit.
  const [leading] = useState(() => LEADING_KEYS.filter((key) => JSON.stringify(filled[key]) !== '{}'));
  const rest = Object.keys(fields).filter((key) => !['model', 'version', ...leading].includes(key));
  return (
    <aside className="inspector" aria-label="Inspector">
      {leading.map(view)}
      <Section title="Simulation" path="">
        {rest.filter((key) => fields[key].type !== 'record').map(view)}
      </Section>
      {rest.filter((key) => fields[key].type === 'record').map(view)}
    </aside>
  );
}

export function Inspector() {
  return <Sections key={useDocument((state) => state.generation)} />;
}
