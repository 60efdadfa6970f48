import { waveDriver, type Workplace } from '../wave/cpu/driver';

/** Time loops that run in every thread, around a model's kernels. */
export const DRIVERS = { wave: waveDriver };

/** Its data is copied to each thread, but for what lies on shared memory. */
export interface Driver {
  name: keyof typeof DRIVERS;
  data: Workplace;
}
