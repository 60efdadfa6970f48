import { present } from '../../core/assert';
import type { Experiment } from '../../core/experiment/experiment';
import { formatNumber } from '../../core/format';
import type { Frame } from '../../core/messages';
import { own } from '../../core/schema/fields';
import { neuronPresentation } from './neuron/presentation';
import { useDocument } from '../state/document';
import { wavePresentation } from './wave/presentation';
import type { Presentation } from './presentation';

const PRESENTATIONS: Record<string, Presentation> = { neuron: neuronPresentation, wave: wavePresentation };

export const presentationOf = ({ model }: Experiment): Presentation =>
  present(own(PRESENTATIONS, model.name), `a presentation of the ${model.name} model`);

export const usePresentation = (): Presentation => useDocument(({ single }) => presentationOf(single.experiment));

export function describeTime(presentation: Presentation, time: number, digits = 3): string {
  const { unit, factor } = presentation.timeUnitFor(Number(time.toPrecision(digits)));
  return `${formatNumber(time / factor, digits)} ${unit}`;
}

/** A frame's time and the run's length, in one unit and to the step. */
export function clockOf(presentation: Presentation, frame: Frame): { time: string; end: string; unit: string } {
  const { unit, factor } = presentation.timeUnitFor(frame.steps * frame.dt);
  const dt = frame.dt / factor;
  const decimals = Math.min(Math.max(Math.ceil(-Math.log10(dt) - 1e-9), 0), 6);
  const end = formatNumber(Number((frame.steps * dt).toFixed(decimals)), 9);
  return { time: (frame.step * dt).toFixed(decimals), end, unit };
}
