import type { WavePlan } from '../../core/wave/plan';
import { fdMethod } from './fd/method';
import type { Method } from './method';

export const methodOf = (_plan: WavePlan): Method => fdMethod;
