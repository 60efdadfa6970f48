import { ROOT } from '../src/api/installation';
import { readExperiment } from '../src/core/models';
import { Scope } from '../src/core/experiment/scope';
import { standardCells } from '../src/core/neuron/model';
import { listAdapters, openAdapter } from '../src/engine/backend/gpu/adapters';
import { BATCH_SECONDS, Stepper } from '../src/engine/host/stepper';
import { loadPhysics } from '../src/engine/models';
import { softwareDrivers } from '../src/engine/system/paths';

export interface DirectCases {
  /** The usual first port to a GPU, with the product's own kernel: upload, take one step, block on the read. */
  blocking: (cells: number) => Promise<number>;
  /** The engine's time loop for a second, with or without a read of V, m, h and n in each of 60 batches a second. */
  looping: (cells: number, reading: boolean) => Promise<{ steps: number; reads: number }>;
}

/** Cases that drive a solver in this process. Each gives its rates for a second. */
export async function withDirectCases<T>(use: (cases: DirectCases) => Promise<T>): Promise<T> {
  const [adapter] = await listAdapters(softwareDrivers(ROOT));
  const backend = await openAdapter(adapter);

  const stepperFor = async (cells: number, seconds: number): Promise<Stepper> => {
    const experiment = readExperiment(standardCells(cells));
    const physics = await loadPhysics(experiment);
    const course = {
      experiment,
      planAt: () => physics.plan(new Scope(experiment), experiment.model.resources(new Scope(experiment))),
      consume: () => undefined,
    };
    return Stepper.create(physics, backend, course, cells, seconds);
  };

  const blocking: DirectCases['blocking'] = async (cells) => {
    const { solver } = await stepperFor(cells, BATCH_SECONDS);
    const input = new Float32Array(4 * cells);
    const uploads = backend.storage(input.byteLength, 'The input');
    const [started, steps] = [performance.now(), 2000];
    for (let step = 0; step < steps; step++) {
      backend.device.queue.writeBuffer(uploads, 0, input);
      await solver.advance(1, true);
    }
    return (1000 * steps) / (performance.now() - started);
  };

  const looping: DirectCases['looping'] = async (cells, reading) => {
    const stepper = await stepperFor(cells, reading ? 1 / 61 : BATCH_SECONDS);
    const runFor = async (ms: number): Promise<{ steps: number; reads: number }> => {
      const [started, first] = [performance.now(), stepper.step];
      let batches = 0;
      for (; performance.now() - started < ms; batches++) await stepper.pump(Infinity, reading);
      await stepper.drain();
      const seconds = (performance.now() - started) / 1000;
      return { steps: (stepper.step - first) / seconds, reads: batches / seconds };
    };
    await runFor(300);
    return runFor(1000);
  };

  try {
    return await use({ blocking, looping });
  } finally {
    backend.device.destroy();
  }
}
