import { useState, type ReactNode } from 'react';
import { useDocument } from '../state/document';
import { FieldView } from './FieldView';
import { useInspectorRules } from '../presentation';
import { Section } from './Section';
import './inspector.css';

/** The form for every key of the experiment. `children` are shown above it. */
export function Inspector({ children }: { children: ReactNode }) {
  const { model, filled } = useDocument(({ single }) => single.experiment);
  const rules = useInspectorRules();
  const { fields } = model.schema;
  const view = (key: string) => <FieldView key={key} field={fields[key]} path={key} value={filled[key]} />;
  // Empty sections go to the end. The order is fixed on opening, so that nothing jumps during an edit.
  const [leading] = useState(() => rules.leadingKeys.filter((key) => JSON.stringify(filled[key]) !== '{}'));
  const offered = (key: string): boolean => !fields[key].inactive || filled[key] !== undefined;
  const rest = Object.keys(fields).filter((key) => !['model', 'version', ...leading].includes(key) && offered(key));
  const folds = (key: string): boolean => fields[key].type === 'record' || rules.sections.includes(key);
  return (
    <aside className="inspector" aria-label="Inspector">
      {children}
      {leading.map(view)}
      <Section title="Simulation" path="">
        {rest.filter((key) => !folds(key)).map(view)}
      </Section>
      {rest.filter(folds).map(view)}
    </aside>
  );
}
