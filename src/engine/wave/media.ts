/** What every method needs to paint a plan's media. */
import { formatNumber, roundDown } from '../../core/format';
import { refuse } from '../../core/problem';
import { describePlace, type Line } from '../../core/wave/grid';
import type { WavePlan } from '../../core/wave/plan';
import { MAX_LOSS, stiffening } from '../../core/wave/scheme';

export const sharesMedium = ({ lanes }: WavePlan): boolean =>
  lanes.every(({ medium, stretch }) => medium === lanes[0].medium && stretch === lanes[0].stretch);

/** Loading tries a formula at some places only, so a narrow peak shows first as it is painted. `limit` is that of c·dt/h. */
export function refusePeak(
  { grid }: WavePlan,
  line: Line,
  index: number,
  speed: number,
  loss: number,
  limit: number,
): never {
  const place = `At ${describePlace(grid, line, index)}`;
  if (loss > MAX_LOSS) refuse('medium', `${place} the attenuation is above the limit of 13.6 dB a wavelength.`);
  const step = roundDown((limit * grid.spacing) / (speed * Math.sqrt(stiffening(loss))), 4);
  refuse(
    'dt',
    `${place} the speed is ${formatNumber(speed, 6)} m/s, which makes the step unstable. Give a dt below ${step} s.`,
  );
}
