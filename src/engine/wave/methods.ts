import type { WavePlan } from '../../core/wave/plan';
import { dgMethod } from './dg/method';
import { fdMethod } from './fd/method';
import type { Method } from './method';

export const methodOf = ({ scheme }: WavePlan): Method => (scheme.dg ? dgMethod : fdMethod);
