import { present } from '../../core/assert';
import type { Experiment } from '../../core/experiment/experiment';
import { formatNumber } from '../../core/format';
import { own } from '../../core/schema/fields';
import { neuronPresentation } from '../neuron/presentation';
import { useDocument } from '../state/document';
import { wavePresentation } from '../wave/presentation';
import type { Presentation } from './presentation';

const PRESENTATIONS: Record<string, Presentation> = { neuron: neuronPresentation, wave: wavePresentation };

export const presentationOf = ({ model }: Experiment): Presentation =>
  present(own(PRESENTATIONS, model.name), `a presentation of the ${model.name} model`);

export const usePresentation = (): Presentation => useDocument(({ single }) => presentationOf(single.experiment));

export function describeTime(presentation: Presentation, time: number, digits = 3): string {
  const { unit, factor } = presentation.timeUnitFor(Number(time.toPrecision(digits)));
  return `${formatNumber(time / factor, digits)} ${unit}`;
}
