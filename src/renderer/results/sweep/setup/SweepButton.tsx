import { ChartSpline } from 'lucide-react';
import type { Sweepable } from '../../../inspector/Row';
import { Button } from '../../../ui/controls';
import { toggleAxis, useForm } from './form';

/** Makes a number an axis of the sweep. */
export function SweepButton({ path, letter }: Sweepable) {
  const swept = useForm(({ draft, suggested }) => !suggested && draft.axes.some((axis) => axis.path === path));
  return (
    <Button
      icon={letter ? undefined : ChartSpline}
      className="quiet"
      label={`Sweep ${path}`}
      aria-pressed={swept}
      onClick={() => toggleAxis(path)}
    >
      {letter}
    </Button>
  );
}
