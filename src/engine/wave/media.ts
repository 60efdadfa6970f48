import type { WavePlan } from '../../core/wave/plan';

/** Whether one copy of the medium's arrays serves all of a plan's lanes. */
export const sharesMedium = ({ lanes }: WavePlan): boolean =>
  lanes.every(({ medium, stretch }) => medium === lanes[0].medium && stretch === lanes[0].stretch);
