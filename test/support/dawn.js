/** Gives the scripts that are loaded into a GPU's process the means to change Dawn's binding. */
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
const build = `${process.platform}-${process.platform === 'darwin' ? 'universal' : process.arch}`;
export const dawn = require(join(dirname(require.resolve('webgpu')), 'dist', build, 'dawn.node'));

/** Replaces a method. `change` gets the original, and then the arguments. */
export function wrap(owner, name, change) {
  const original = owner[name];
  Object.defineProperty(owner, name, {
    configurable: true,
    writable: true,
    value(...args) {
      return change.call(this, original.bind(this), ...args);
    },
  });
}
