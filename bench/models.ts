/** What published models are made of: channels from NMODL files, and branched cells with an active soma. */
import { join } from 'node:path';
import { ROOT } from '../src/api/installation';
import type { Json, JsonObject } from '../src/core/schema/fields';
import { cellsFor, inTurns, ratios, report, summarise, wholeRun } from './harness';
import { pythonScript } from './peers/programs';

const FROM_FILE = {
  mechanisms: { squid: { file: join(ROOT, 'bench/squid.mod') } },
  ions: { na: { reversal: 50 }, k: { reversal: -77 } },
};

/** In the order that neuron_tree.py takes them. */
const TREE = { branches: 127, compartments: 6, dt: 0.025, duration: 1000, current: 0.5 };

async function squidFromFile(device: string): Promise<void> {
  const [size, duration] = device === 'cpu' ? [10_000, 200] : [1_000_000, 2000];
  const secondsOf = (cell: Json) => async () => {
    const experiment = {
      ...cellsFor(size, duration),
      populations: { cells: { size, cell } },
      record: { spikes: false },
    };
    return (await wholeRun(experiment, device, { threads: 1 })).solveSeconds;
  };
  const { preset, file } = await inTurns({ preset: secondsOf('squid'), file: secondsOf(FROM_FILE) });
  report("The squid from NMODL, as a share of the preset's speed", summarise(ratios(preset, file)));
}

/** A squid soma that bears a binary tree of passive branches, at `count` currents from that of TREE up. */
function branchedCell(count: number): JsonObject {
  const { compartments, dt, duration, current } = TREE;
  const branches: JsonObject = { soma: { length: 30, diameter: 30, compartments: 1, part: 'soma' } };
  for (let i = 0; i < TREE.branches; i++)
    branches[`b${i}`] = { length: 60, diameter: 0.5, compartments, parent: i > 0 ? `b${(i - 1) >> 1}` : 'soma' };
  const cell = {
    preset: 'squid',
    morphology: { kind: 'tree', branches },
    channels: { na: { regions: ['soma'] }, k: { regions: ['soma'] } },
    regions: { soma: { part: 'soma' } },
  };
  return {
    ...{ model: 'neuron', dt, duration, populations: { c: { cell } } },
    stimuli: { drive: { kind: 'step', target: 'c', amplitude: `${current} nA` } },
    sweep: count > 1 ? { 'stimuli.drive.amplitude': { from: `${current} nA`, to: `${2 * current} nA`, count } } : {},
  };
}

async function treesOnCpu(): Promise<void> {
  const python = pythonScript('neuron_tree.py', 'import neuron');
  const spikes: Record<string, number> = {};
  const secondsOf = (count: number) => async () => {
    const { solveSeconds, summary } = await wholeRun(branchedCell(count), 'cpu', { threads: 1 });
    spikes.ours = summary['c.spike_count'];
    return solveSeconds / count;
  };
  const { one, swept, theirs } = await inTurns({
    one: secondsOf(1),
    swept: secondsOf(64),
    theirs() {
      const [seconds, count] = python?.(Object.values(TREE).map(String)) ?? [NaN, NaN];
      spikes.theirs = count;
      return seconds;
    },
  });
  report('A branched cell, one thread, s', summarise(one));
  report('The same in a sweep of 64, s a cell', summarise(swept));
  if (!python) {
    report('NEURON', 'not installed (Debian: python3-neuron)');
    return;
  }
  report('Times faster than NEURON, alone', summarise(ratios(theirs, one)));
  report('Times faster than NEURON, in the sweep', summarise(ratios(theirs, swept)));
  report("Spikes, ours and NEURON's", `${spikes.ours} and ${spikes.theirs}`);
}

async function treesOnGpu(device: string): Promise<void> {
  const solving: number[] = [];
  const { whole } = await inTurns({
    async whole() {
      const { solveSeconds, processSeconds } = await wholeRun(branchedCell(2000), device);
      solving.push(solveSeconds);
      return processSeconds;
    },
  });
  report('2,000 currents into a branched cell, solving, s', summarise(solving));
  report('The whole process, s', summarise(whole));
}

export async function modelsBench(device: string): Promise<void> {
  await squidFromFile(device);
  await (device === 'cpu' ? treesOnCpu() : treesOnGpu(device));
}
