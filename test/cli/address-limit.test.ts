/** The command line under `ulimit -v`, as Grid Engine and some login nodes set it. */
import { describe, expect, test } from 'vitest';
import { fileOf, start } from '../support/cli';
import { simulate } from '../support/engine';
import { cells, ENDLESS } from '../support/experiments';
import { resultsIn } from '../support/results';
import { scratchPath } from '../support/scratch';
import { probesAt, waves } from '../support/wave';

/** With an empty cache the assembler is loaded too, which has a WebAssembly memory of its own. */
function startLimited(experiment, flags = []) {
  const out = scratchPath();
  const args = ['run', fileOf(experiment), '--out', out, '--device', 'cpu', ...flags];
  const under = ['sh', '-c', 'ulimit -v 8000000 && exec "$@"', 'sh'];
  return { out, ...start(args, { SPIKEWAVE_CACHE: scratchPath('cache') }, { under }) };
}

const plane = (side, more) =>
  waves([side, side], { order: 2, steps: 20, initial: { pressure: 'sin(x/9)' }, probes: probesAt([[9, 9]]), ...more });

describe.runIf(process.platform === 'linux')('with 8 GB of address space', () => {
  test.each([
    ['one cell', cells(), []],
    ['a grid of many macrocells', plane(600, { macrocells: [4, 4] }), []],
    ['a sweep of sizes', cells({ sweep: { 'populations.cells.size': [1, 50, 400] } }), []],
    ['many threads', cells({ size: 4096, steps: 200 }), ['--threads', '16']],
  ])('%s gives the same bytes as without a limit', async (_, experiment, flags) => {
    const { out, ended } = startLimited(experiment, flags);
    expect(await ended).toMatchObject({ status: 0 });
    expect(resultsIn(out).bytes()).toEqual((await simulate(experiment)).bytes());
  });

  test('a grid that does not fit is refused', async () => {
    const { ended } = startLimited(plane(15_000));
    expect(await ended).toMatchObject({ status: 2, stderr: expect.stringContaining('the CPU can give') });
  });

  test('a signal still reaches the run', async () => {
    const { child, said, ended } = startLimited(ENDLESS, ['--threads', '1']);
    await expect.poll(() => said.stderr).toContain('Running on');
    child.kill('SIGUSR1');
    expect(await ended).toMatchObject({ status: 130, stderr: expect.stringContaining('Interrupted') });
  });
});
