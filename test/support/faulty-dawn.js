/** Loaded into a GPU's process before the product, by `faultyGpu`. It makes the driver fail as a test has planned. */
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dawn, wrap } from './dawn.js';

const folder = process.env.GPU_FAULTS;
const { GPUAdapter, GPUDevice, GPUQueue } = dawn.globals;
let claimed;
let submissions = 0;

/** Each process takes the next of the planned faults, if one is left. */
function ownFault() {
  const [name] = claimed ? [] : readdirSync(folder).filter((each) => each.endsWith('.json'));
  if (name) {
    claimed = JSON.parse(readFileSync(join(folder, name), 'utf8'));
    rmSync(join(folder, name));
  }
  return claimed ?? {};
}

wrap(GPUAdapter.prototype, 'requestDevice', (original, descriptor) => {
  const { opening } = ownFault();
  if (opening === 'hangs') return new Promise(() => undefined);
  return opening === 'fails' ? Promise.reject(new Error('no driver')) : original(descriptor);
});

wrap(GPUDevice.prototype, 'createShaderModule', (original, descriptor) => {
  if (ownFault().refusal) throw new Error(ownFault().refusal);
  return original(descriptor);
});

wrap(GPUQueue.prototype, 'submit', (original, commands) => {
  const { signal, after } = ownFault();
  if (signal && ++submissions === after) {
    writeFileSync(join(folder, 'signalled'), '');
    process.kill(process.pid, signal);
  }
  return original(commands);
});
