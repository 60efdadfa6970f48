/** Usage: npm run bench -- [SUITE…] [--device cpu|gpu] [--heat NAME]… [--peer NAME]… [--against FOLDER] */
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { channelsBench } from './channels';
import { circuitsCpuBench } from './circuits-cpu';
import { circuitsGpuBench } from './circuits-gpu';
import { cpuBench } from './cpu';
import { devicesBench, schedulerBench, twoCpusBench } from './devices';
import { dgBench } from './dg';
import { evaluateBench } from './evaluate';
import { filesBench } from './files';
import { gpuBench } from './gpu';
import { ROUNDS } from './harness';
import { jobsBench } from './jobs/jobs';
import { macrocellsBench } from './macrocells';
import { memoryBench } from './memory';
import { modelsBench } from './models';
import { choosePeers } from './peers/peers';
import { raceBench } from './race/race';
import { responseBench } from './response';
import { scalingBench } from './scaling';
import { sweepBench } from './sweep';
import { wavesCpuBench } from './waves-cpu';
import { wavesGpuBench } from './waves-gpu';
import { wavesMemoryBench } from './waves-memory';
import { cyclesBench } from './window-cycles';
import { workbenchBench } from './workbench';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    device: { type: 'string', default: 'cpu' },
    heat: { type: 'string', multiple: true },
    peer: { type: 'string', multiple: true },
    against: { type: 'string' },
  },
});

const findPeer = choosePeers(values.peer);

const SUITES = new Map<string, (device: string) => Promise<void>>(
  Object.entries({
    jobs: (device: string) => jobsBench(device, findPeer, values.heat, values.against),
    race: (device: string) => raceBench(device, findPeer, values.heat),
    cpu: cpuBench,
    gpu: gpuBench,
    sweep: sweepBench,
    evaluate: evaluateBench,
    scaling: scalingBench,
    memory: memoryBench,
    response: responseBench,
    channels: channelsBench,
    models: modelsBench,
    files: filesBench,
    scheduler: schedulerBench,
    'two-cpus': twoCpusBench,
    devices: devicesBench,
    'circuits-cpu': circuitsCpuBench,
    'circuits-gpu': circuitsGpuBench,
    'waves-cpu': wavesCpuBench,
    'waves-gpu': wavesGpuBench,
    macrocells: macrocellsBench,
    'waves-memory': wavesMemoryBench,
    dg: dgBench,
    workbench: workbenchBench,
    cycles: cyclesBench,
  }),
);

console.log(
  `${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}. Median (least to greatest) of ${ROUNDS} rounds.`,
);
for (const name of positionals.length > 0 ? positionals : SUITES.keys()) {
  const suite = SUITES.get(name);
  if (!suite) throw new Error(`There is no suite "${name}". Choose from: ${[...SUITES.keys()].join(', ')}.`);
  console.log(`\n${name}${suite.length > 0 ? ` on ${values.device}` : ''}`);
  await suite(values.device);
}
