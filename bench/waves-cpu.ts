import { withEngine } from './engine';
import { standardWaves } from '../src/core/wave/model';
import { inTurns, ratios, report, summarise } from './harness';
import { waveRate, withDensity } from './wave-cases';

const SECONDS = 1;

export function wavesCpuBench(): Promise<void> {
  return withEngine(undefined, async ({ devices }) => {
    const cpu = await devices.open(devices.cpu);
    const square = (side: number) => () => waveRate(cpu, standardWaves([side, side]), SECONDS);
    const cube = standardWaves([200, 200, 200], 8);
    const rates = await inTurns({
      '256²': square(256),
      '1000²': square(1000),
      '1001²': square(1001),
      '4096²': square(4096),
      '200³, order 8': () => waveRate(cpu, cube, SECONDS),
      '200³, order 8, absorbing sides': () => waveRate(cpu, { ...cube, boundaries: 'absorbing' }, SECONDS),
      '200³, order 8, variable density': () => waveRate(cpu, withDensity(cube), SECONDS),
    });
    for (const [name, values] of Object.entries(rates)) report(`${name}, Gpt/s`, summarise(values, 1e-9));
    report('1000² over 256²', summarise(ratios(rates['1000²'], rates['256²'])));
    report('4096² over 256²', summarise(ratios(rates['4096²'], rates['256²'])));
  });
}
