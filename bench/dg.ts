import { withEngine } from './engine';
import { loadExperiment } from '../src/core/models';
import { Scope } from '../src/core/experiment/scope';
import { formatNumber } from '../src/core/format';
import type { JsonObject } from '../src/core/schema/fields';
import { standardWaves } from '../src/core/wave/model';
import type { WaveResources } from '../src/core/wave/resources';
import { planWaves } from '../src/core/wave/plan';
import type { WaveSettings } from '../src/core/wave/schema/experiment';
import { dgRooflineCost } from '../src/engine/wave/dg/roofline';
import { inTurns, ratios, report, summarise } from './harness';

const SECONDS = 0.4;

const elements = (counts: number[], degree: number): JsonObject => ({
  ...standardWaves(counts.map((count) => count + 1)),
  method: 'dg',
  order: undefined,
  degree,
});

function workOf(experiment: JsonObject): { unknowns: number; bytes: number; flops: number } {
  const loaded = loadExperiment(JSON.stringify(experiment));
  const resources = loaded.launchGroups[0].resources as WaveResources;
  const plan = planWaves(new Scope(loaded.experiment) as Scope<WaveSettings>, resources);
  return { unknowns: resources.nodes * (resources.grid.axes.length + 1), ...dgRooflineCost(plan) };
}

/** Grids far larger than the cache. An unknown is a pressure or a flow at a node, and a step is a whole one of RK4. */
export async function dgBench(device: string): Promise<void> {
  await withEngine(undefined, async ({ devices }) => {
    const info = device === 'gpu' ? (await devices.gpus())[0] : devices.cpu;
    const { api } = await devices.open(info);
    const peaks = await api.peaks();
    const [copy, arithmetic] = [peaks.bytesPerSecond, peaks.flopsPerSecond].map((rate) => formatNumber(rate / 1e9));
    console.log(`  ${info.name}: ${copy} GB/s, ${arithmetic} GFLOP/s`);
    const side = info.kind === 'gpu' && !info.software ? 96 : 32;
    const cube = (degree: number): JsonObject =>
      elements(
        [0, 1, 2].map(() => Math.round((4 * side) / (degree + 1))),
        degree,
      );
    const cases = {
      '3D, degree 3': cube(3),
      '3D, degree 3, 8 macrocells': { ...cube(3), macrocells: [2, 2, 2] },
      '3D, degree 3, absorbing sides': { ...cube(3), boundaries: 'absorbing' },
      '3D, degree 2': cube(2),
      '3D, degree 4': cube(4),
      '2D, degree 3': elements([16 * side, 16 * side], 3),
    };
    const rates = await inTurns(
      Object.fromEntries(
        Object.entries(cases).map(([name, experiment]) => [
          name,
          async () => (await api.measure(experiment, SECONDS)).stepsPerSecond,
        ]),
      ),
    );
    for (const [name, experiment] of Object.entries(cases)) {
      const { unknowns, bytes, flops } = workOf(experiment);
      const least = Math.max(bytes / peaks.bytesPerSecond, flops / peaks.flopsPerSecond);
      report(`${name}, G unknown-steps/s`, summarise(rates[name], 1e-9 * unknowns));
      report(`${name}, GB/s`, summarise(rates[name], 1e-9 * bytes));
      report(`${name}, share of the roofline`, summarise(rates[name], least));
    }
    report(
      'time of 8 macrocells over one',
      summarise(ratios(rates['3D, degree 3'], rates['3D, degree 3, 8 macrocells'])),
    );
  });
}
