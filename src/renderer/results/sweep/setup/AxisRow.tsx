import { X } from 'lucide-react';
import { useMemo } from 'react';
import { formatNumber } from '../../../../core/format';
import { useDocument } from '../../../state/document';
import { Button, Select } from '../../../ui/controls';
import { labelWithUnit } from '../../../ui/numbers';
import { sampledTogether } from './draft';
import { axisBeside, changeDraft, useForm } from './form';
import { shortName } from '../../labels';
import { sweepable, type AxisDraft } from './default-axes';

const MODES = [
  ['steps', 'Steps'],
  ['list', 'List'],
  ['samples', 'Samples'],
] as const;

interface EntryProps {
  caption: string;
  label: string;
  value: string;
  onChange: (text: string) => void;
  placeholder?: string;
  title?: string;
}

export function Entry({ caption, label, value, onChange, placeholder, title }: EntryProps) {
  return (
    <label title={title}>
      <span className="muted">{caption}</span>
      <input
        type="text"
        aria-label={label}
        placeholder={placeholder}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </label>
  );
}

function inMode(axis: AxisDraft, mode: string, others: AxisDraft[]): AxisDraft {
  if (mode === 'list') return { ...axis, mode, list: axis.list || `${axis.from}, ${axis.to}` };
  if (mode !== 'samples') return { ...axis, mode: 'steps', count: axis.mode === 'samples' ? '11' : axis.count };
  const { count, seed } = others.find((other) => other.mode === 'samples') ?? { count: '100', seed: axis.seed };
  return { ...axis, mode, count, seed };
}

/** One axis of the form. With `spanOnly`, the user chooses only its ends. */
export function AxisRow({ index, spanOnly = false }: { index: number; spanOnly?: boolean }) {
  const experiment = useDocument(({ single }) => single.experiment);
  const axes = useForm(({ draft }) => draft.axes);
  const offered = useMemo(() => sweepable(experiment).map(({ path }) => path), [experiment]);
  const axis = axes[index];
  const others = axes.toSpliced(index, 1);
  const name = `Axis ${index + 1}`;
  const set = (next: AxisDraft | undefined): void => next && changeDraft({ axes: axes.with(index, next) });
  const entry = (key: 'from' | 'to' | 'list' | 'count' | 'seed', caption: string) => {
    const shared = (other: AxisDraft): boolean => ['count', 'seed'].includes(key) && sampledTogether(axis, other);
    const change = (text: string): void =>
      changeDraft({ axes: axes.map((other) => (other === axis || shared(other) ? { ...other, [key]: text } : other)) });
    return <Entry caption={caption} label={`${name} ${key}`} value={axis[key]} onChange={change} />;
  };
  const setLog = (log: boolean): void => {
    const above = log && Number(axis.from) === 0 && Number(axis.to) / 100;
    set({ ...axis, log, from: above ? formatNumber(above, 6) : axis.from });
  };
  return (
    <div className="axis">
      <div className="line" title={axis.path}>
        <Select
          label={name}
          className="path"
          value={axis.path}
          options={[...new Set([...offered, axis.path])].map((path) => [path, shortName(path)] as const)}
          onChange={(path) => set(axisBeside(spanOnly ? [] : others, path))}
        />
        {!spanOnly && (
          <>
            <Select
              label={`${name} values`}
              value={axis.mode}
              options={[...MODES]}
              onChange={(mode) => set(inMode(axis, mode, others))}
            />
            <Button
              icon={X}
              className="quiet"
              label={`Remove axis ${index + 1}`}
              onClick={() => changeDraft({ axes: others })}
            />
          </>
        )}
      </div>
      {axis.mode === 'list' && !spanOnly ? (
        <div className="span">{entry('list', labelWithUnit('Values', axis.unit))}</div>
      ) : (
        <div className="span">
          {entry('from', labelWithUnit('From', axis.unit))}
          {entry('to', 'To')}
          {!spanOnly && entry('count', 'Points')}
          {!spanOnly && axis.mode === 'samples' && entry('seed', 'Seed')}
          <label className="log">
            <span className="muted">Log</span>
            <input
              type="checkbox"
              aria-label={`${name} log scale`}
              checked={axis.log}
              onChange={(event) => setLog(event.target.checked)}
            />
          </label>
        </div>
      )}
    </div>
  );
}
