/** Other people's machines, imposed on this one. */
import { readFileSync, writeFileSync } from 'node:fs';
import { onTestFinished, vi } from 'vitest';
import { scratchPath } from './scratch';

/** Sets environment variables until the test ends. */
export function imposeEnv(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** Until the test ends. */
export function imposePlatform(platform) {
  const own = process.platform;
  Object.defineProperty(process, 'platform', { value: platform });
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: own }));
}

/**
 * The environment in which a GPU's process finds these cards. With `zeroStamps` a pass without a dispatch is stamped 0, as
 * by Metal. `shaders` gives those compiled since it was last called, each with its device's limits.
 */
export function imposedGpu({ cards = [{ name: 'Card' }], zeroStamps = false } = {}) {
  const log = scratchPath('shaders.jsonl');
  writeFileSync(log, '');
  const env = {
    NODE_OPTIONS: `--import=${new URL('./imposed-dawn.js', import.meta.url).href}`,
    IMPOSED_GPU: JSON.stringify({ cards, zeroStamps, log }),
  };
  function shaders() {
    const lines = readFileSync(log, 'utf8').split('\n').slice(0, -1);
    writeFileSync(log, '');
    return lines.map((line) => JSON.parse(line));
  }
  return { env, shaders };
}
