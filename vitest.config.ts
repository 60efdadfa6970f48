import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** Tests start threads and processes from out/node, so the build comes first. Most keep one core busy. */
export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    maxWorkers: Math.min(availableParallelism(), 6),
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 10 } },
  },
});
