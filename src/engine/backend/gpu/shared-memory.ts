/** Finds out whether a GPU's buffers lie in main memory, as an integrated GPU's do. Dawn's binding does not say. */
import { freemem } from 'node:os';
import type { Adapter } from './adapter';

/** Other programs take memory too, so each of this many buffers must show in the host's figure. */
const TRIALS = 3;

/** Fills buffers of this size, and sees whether the host's free memory falls with each. */
export async function sharesMainMemory(device: GPUDevice, adapter: Adapter, size: number): Promise<boolean> {
  // macOS keeps too little memory free for a fall to show, and all of Apple's own GPUs share main memory.
  if (adapter.software || (adapter.backend === 'metal' && adapter.name.startsWith('Apple'))) return true;
  const buffers: GPUBuffer[] = [];
  let fell = true;
  while (fell && buffers.length < TRIALS) {
    const before = freemem();
    device.pushErrorScope('validation');
    device.pushErrorScope('out-of-memory');
    const buffer = device.createBuffer({ size, usage: GPUBufferUsage.COPY_DST });
    buffers.push(buffer);
    const encoder = device.createCommandEncoder();
    encoder.clearBuffer(buffer);
    device.queue.submit([encoder.finish()]);
    await Promise.all([device.popErrorScope(), device.popErrorScope(), device.queue.onSubmittedWorkDone()]);
    fell = before - freemem() > size / 2;
  }
  for (const buffer of buffers) buffer.destroy();
  return fell;
}
