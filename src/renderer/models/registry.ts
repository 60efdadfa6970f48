/** The one place where the window names its models. */
import type { Presentation } from '../presentation';
import { neuronPresentation } from './neuron/presentation';
import { wavePresentation } from './wave/presentation';

export const PRESENTATIONS: Record<string, Presentation> = { neuron: neuronPresentation, wave: wavePresentation };
