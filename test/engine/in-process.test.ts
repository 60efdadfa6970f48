import { expect, test } from 'vitest';
import { fitsInProcess } from '../../src/core/experiment/estimate';
import { CpuBackend } from '../../src/engine/backend/cpu/backend';
import { exp, project } from '../support/circuit';
import { cells } from '../support/experiments';
import { load } from '../support/problems';
import { waves } from '../support/wave';

test.each([
  ['one cell', cells({ duration: 100 }), true],
  ['many steps', cells({ duration: 100_000 }), false],
  ['one step of a large grid', waves([2000, 2000], { dt: 0.3, steps: 1 }), false],
  [
    'a few steps of a dense network',
    cells({ size: 2000, steps: 10, projections: { all: project('cells', 'cells', exp(2), 0.01) } }),
    false,
  ],
])('a run of %s may hold up the thread that hears Ctrl-C, or not', (_, experiment, inProcess) => {
  expect(fitsInProcess(load(experiment))).toBe(inProcess);
});

test('a CPU that is closed while its helpers start does not go on to wait for them', async () => {
  const backend = new CpuBackend(1, '', {});
  const pool = backend.workerPool({ memory: backend.allocate(1), kernels: [] });
  const running = pool.run('step', new Int32Array(0), 1, 1);
  backend.close();
  await expect(running).rejects.toThrow('closed');
});
