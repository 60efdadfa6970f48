import { withEngine } from './engine';
import type { JsonObject } from '../src/core/schema/fields';
import { standardWaves } from '../src/core/wave/model';
import { devicesNamed } from '../src/engine/schedule/choice/request';
import { inTurns, ratios, report, summarise } from './harness';

const SECONDS = 0.4;

/** The time of a step in eight macrocells on one device, over that in one. */
export function macrocellsBench(device: string): Promise<void> {
  return withEngine(undefined, async ({ devices }) => {
    const [info] = await devicesNamed(devices, device);
    const { api } = await devices.open(info);
    console.log(`  ${info.name}`);
    const [side, edge] = info.kind === 'gpu' && !info.software ? [8192, 512] : [4096, 200];
    const cases: [name: string, experiment: JsonObject, cuts: number[][]][] = [
      [
        `${side}², order 2`,
        standardWaves([side, side]),
        [
          [8, 1],
          [2, 4],
        ],
      ],
      [`${2 * side}², order 2`, standardWaves([2 * side, 2 * side]), [[2, 4]]],
      [
        `${edge}³, order 8`,
        standardWaves([edge, edge, edge], 8),
        [
          [8, 1, 1],
          [2, 2, 2],
        ],
      ],
    ];
    for (const [name, experiment, cuts] of cases) {
      const rateOf = (macrocells?: number[]) => async () =>
        (await api.measure({ ...experiment, macrocells }, SECONDS)).stepsPerSecond;
      const { whole, ...pieces } = await inTurns<string>({
        whole: rateOf(),
        ...Object.fromEntries(cuts.map((cut) => [cut.join(' × '), rateOf(cut)])),
      });
      report(`${name}, µs a step`, summarise(whole.map((rate) => 1e6 / rate)));
      for (const [cut, rates] of Object.entries(pieces))
        report(`  in ${cut} macrocells, times that`, summarise(ratios(whole, rates)));
    }
  });
}
