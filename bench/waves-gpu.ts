import { withEngine } from './engine';
import { estimate } from '../src/core/experiment/estimate';
import { loadExperiment } from '../src/core/models';
import type { JsonObject } from '../src/core/schema/fields';
import { standardWaves } from '../src/core/wave/model';
import { inTurns, ratios, report, summarise, wholeRun } from './harness';
import { waveRate, withDensity, withRegions, withShot } from './wave-cases';

const SECONDS = 0.5;

/** A frequency sweep of a small grid, with a source and a probe. */
const sweepOf = (points: number[], order: number, count: number): JsonObject => ({
  ...withShot(standardWaves(points, order), points),
  steps: 4000,
  dt: 1e-4,
  sampleInterval: 2e-3,
  sweep: { 'sources.shot.signal.frequency': { from: 10, to: 50, count } },
});

async function solvingRate(experiment: JsonObject): Promise<number> {
  return estimate(loadExperiment(JSON.stringify(experiment))).work / (await wholeRun(experiment, 'gpu')).solveSeconds;
}

export async function wavesGpuBench(): Promise<void> {
  const rates = await withEngine(undefined, async ({ devices }) => {
    const [info] = await devices.gpus();
    const gpu = await devices.open(info);
    console.log(`  ${info.name}`);
    const [plane, cube] = [standardWaves([8192, 8192]), standardWaves([512, 512, 512], 8)];
    const rateOf = (experiment: JsonObject) => () => waveRate(gpu, experiment, SECONDS);
    return inTurns({
      '8192², order 2': rateOf(plane),
      '8192², homogeneous regions': rateOf(withRegions(plane, [8192, 8192])),
      '8192², absorbing sides': rateOf({ ...plane, boundaries: 'absorbing' }),
      '8192², variable density': rateOf(withDensity(plane)),
      '8191 × 8193': rateOf(standardWaves([8191, 8193])),
      '512³, order 8': rateOf(cube),
      '512³, homogeneous regions': rateOf(withRegions(cube, [512, 512, 512])),
      '512³, absorbing sides': rateOf({ ...cube, boundaries: 'absorbing' }),
      '512³, variable density': rateOf(withDensity(cube)),
      '511 × 509 × 515': rateOf(standardWaves([511, 509, 515], 8)),
      'line of 1,000,000, order 2': rateOf(standardWaves([1e6])),
      'sweep of 1024 × 128², order 2': () => solvingRate(sweepOf([128, 128], 2, 1024)),
      'sweep of 128 × 48³, order 8': () => solvingRate(sweepOf([48, 48, 48], 8, 128)),
    });
  });
  for (const [name, values] of Object.entries(rates)) report(`${name}, Gpt/s`, summarise(values, 1e-9));
  report('2D, absorbing over closed', summarise(ratios(rates['8192², absorbing sides'], rates['8192², order 2'])));
  report('3D, absorbing over closed', summarise(ratios(rates['512³, absorbing sides'], rates['512³, order 8'])));
}
