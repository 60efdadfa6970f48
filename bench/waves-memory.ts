import { product } from '../src/core/product';
import { standardWaves } from '../src/core/wave/model';
import { inTurns, report, summarise, wholeRun } from './harness';

/** Two pressures, the rate and the stiffness, in float32. */
const BYTES_A_POINT = 16;

/** What a large grid adds to the peak memory of a whole CPU run that also writes a snapshot. */
export async function wavesMemoryBench(): Promise<void> {
  const peakOf = async (points: number[], order: number): Promise<number> =>
    (await wholeRun({ ...standardWaves(points, order), steps: 4, fields: { last: { kind: 'snapshot' } } }, 'cpu'))
      .peakBytes;
  const shareOf = (points: number[], order: number) => async () =>
    ((await peakOf(points, order)) - (await peakOf([64, 64], 2))) / (BYTES_A_POINT * product(points));
  const shares = await inTurns({
    '8192², order 2': shareOf([8192, 8192], 2),
    '400³, order 8': shareOf([400, 400, 400], 8),
  });
  for (const [name, values] of Object.entries(shares))
    report(`${name}, memory over the scheme's arrays`, summarise(values));
}
