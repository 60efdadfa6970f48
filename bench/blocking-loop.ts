import { ROOT } from '../src/cli/context';
import { readExperiment } from '../src/core/experiment/load';
import { Scope } from '../src/core/experiment/scope';
import { standardCells } from '../src/engine/devices/costs';
import { listAdapters, openAdapter } from '../src/engine/gpu/adapters';
import { physicsOf } from '../src/engine/models';
import { softwareDrivers } from '../src/engine/places';

/** The usual first port to a GPU, with the product's own kernel: upload, take one step, block on the read. */
export async function withBlockingLoop<T>(cells: number, use: (stepsPerSecond: () => Promise<number>) => Promise<T>): Promise<T> {
  const [adapter] = await listAdapters(softwareDrivers(ROOT));
  const backend = await openAdapter(adapter);
  const experiment = readExperiment(standardCells(cells));
  const physics = physicsOf(experiment);
  const solver = await physics.solver(backend, physics.plan(new Scope(experiment)));
  const input = new Float32Array(4 * cells);
  const uploads = backend.storage(input.byteLength, 'The input');
  try {
    return await use(async () => {
      const [started, steps] = [performance.now(), 2000];
      for (let step = 0; step < steps; step++) {
        backend.device.queue.writeBuffer(uploads, 0, input);
        await solver.advance(1, true);
      }
      return (1000 * steps) / (performance.now() - started);
    });
  } finally {
    backend.device.destroy();
  }
}
