import { LEADING_KEYS } from '../neuron/forms';
import { useDocument } from '../state/document';
import { FieldView, Section } from './FieldView';
import './inspector.css';

export function Inspector() {
  const { model, filled } = useDocument(({ single }) => single.experiment);
  const generation = useDocument((state) => state.generation);
  const { fields } = model.schema;
  const view = (key: string) => <FieldView key={key} field={fields[key]} path={key} value={filled[key]} />;
  const rest = Object.keys(fields).filter((key) => !['model', 'version', ...LEADING_KEYS].includes(key));
  return (
    <aside key={generation} className="inspector" aria-label="Inspector">
      {LEADING_KEYS.map(view)}
      <Section title="Simulation" path="">
        {rest.filter((key) => fields[key].type !== 'record').map(view)}
      </Section>
      {rest.filter((key) => fields[key].type === 'record').map(view)}
    </aside>
  );
}
