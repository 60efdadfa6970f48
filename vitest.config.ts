import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** Long runs and wide matrices of cases. `--mode all` adds them. */
const LONG = [
  'checkpoints',
  'circuit-repeats',
  'long-runs',
  'wave-absorbing',
  'wave-back-ends',
  'wave-partitions',
  'wave-sealed',
];

/** Tests start threads and processes from out/node, so the build comes first. Most keep one core busy. */
export default defineConfig(({ mode }) => ({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: mode === 'all' ? [] : LONG.map((name) => `test/engine/${name}.test.ts`),
    maxWorkers: Math.min(availableParallelism(), 6),
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 10 } },
  },
}));
