import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT, withEngine } from '../src/cli/context';
import { standardWaves } from '../src/core/wave/model';
import { inTurns, ratios, report, summarise, withScratch } from './harness';
import { waveRate, withDensity } from './wave-cases';

const SECONDS = 1;

/** Nothing where there is no compiler with OpenMP. */
function buildLoop(folder: string): ((side: number) => number) | undefined {
  const program = join(folder, 'wave_loop');
  const flags = ['-O3', '-march=native', '-fopenmp', join(ROOT, 'bench/wave_loop.c'), '-o', program, '-lm'];
  if (spawnSync(process.env.CC ?? 'cc', flags).status !== 0) return undefined;
  return (side) => Number(spawnSync(program, [String(side), String(SECONDS)], { encoding: 'utf8' }).stdout);
}

export function wavesCpuBench(): Promise<void> {
  return withScratch((folder) =>
    withEngine(undefined, async ({ devices }) => {
      const cpu = await devices.open(devices.cpu);
      const loop = buildLoop(folder);
      const square = (side: number) => () => waveRate(cpu, standardWaves([side, side]), SECONDS);
      const cube = standardWaves([200, 200, 200], 8);
      const rates = await inTurns({
        '256²': square(256),
        '1000²': square(1000),
        '1001²': square(1001),
        '4096²': square(4096),
        '4096², OpenMP loop': () => loop?.(4096) ?? NaN,
        '200³, order 8': () => waveRate(cpu, cube, SECONDS),
        '200³, order 8, absorbing sides': () => waveRate(cpu, { ...cube, boundaries: 'absorbing' }, SECONDS),
        '200³, order 8, variable density': () => waveRate(cpu, withDensity(cube), SECONDS),
      });
      for (const [name, values] of Object.entries(rates)) report(`${name}, Gpt/s`, summarise(values, 1e-9));
      report('1000² over 256²', summarise(ratios(rates['1000²'], rates['256²'])));
      report('4096² over 256²', summarise(ratios(rates['4096²'], rates['256²'])));
      report(
        '4096² over the OpenMP loop',
        loop ? summarise(ratios(rates['4096²'], rates['4096², OpenMP loop'])) : 'no C compiler with OpenMP',
      );
    }),
  );
}
