import { defineConfig } from 'vitest/config';

/** Tests start threads and processes from out/node, so the build comes first. Each file may use every core. */
export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 10 } },
  },
});
