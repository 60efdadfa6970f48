import { delimiter } from 'node:path';
import { messageOf } from '../../core/problem';
import type { Adapter } from '../host/protocol';
import { GpuBackend } from './backend';
import { calmPolling } from './polling';

/** Where a card is offered through several APIs, the first of these wins. */
const BACKENDS = ['metal', 'd3d12', 'vulkan'];
const SOFTWARE = /swiftshader|llvmpipe|lavapipe|basic render/i;
const DISCRETE = /nvidia|geforce|quadro|tesla|radeon (rx|pro)|instinct|\barc\b/i;

async function dawn(options: string[]): Promise<GPU> {
  const { create, globals } = await import('webgpu');
  Object.assign(globalThis, globals);
  calmPolling();
  return create(options);
}

/** Dawn has no call that lists adapters, but its error for an unknown one names them all. */
async function offered(): Promise<Adapter[]> {
  const instance = await dawn(['adapter=no such adapter']);
  let listing = '';
  try {
    await instance.requestAdapter();
  } catch (error) {
    listing = messageOf(error);
  }
  const all = [...listing.matchAll(/backend: '(\w+)', name: '(.*)'/g)].map(([, backend, name]) => ({
    backend,
    name,
    software: SOFTWARE.test(name),
  }));
  const usable = BACKENDS.flatMap((backend) => all.filter((adapter) => adapter.backend === backend));
  const rank = ({ name, software }: Adapter): number =>
    software ? (/llvmpipe/.test(name) ? 2 : 3) : DISCRETE.test(name) ? 0 : 1;
  // Dawn chooses by name, so a second card of the same name cannot be told from the first.
  return usable
    .filter(({ name }, i) => usable.findIndex((other) => other.name === name) === i)
    .sort((a, b) => rank(a) - rank(b));
}

export async function listAdapters(softwareDrivers: string[]): Promise<Adapter[]> {
  const adapters = await offered();
  const chosenByUser = process.env.VK_ICD_FILENAMES ?? process.env.VK_DRIVER_FILES;
  if (adapters.length > 0 || softwareDrivers.length === 0 || chosenByUser !== undefined) return adapters;
  process.env.VK_ICD_FILENAMES = softwareDrivers.join(delimiter);
  return offered();
}

export async function openAdapter({ backend, name, software }: Adapter): Promise<GpuBackend> {
  const instance = await dawn([`backend=${backend}`, `adapter=${name}`]);
  const adapter = await instance.requestAdapter();
  if (!adapter) throw new Error(`${name} could not be opened.`);
  const { maxBufferSize, maxStorageBufferBindingSize, maxComputeWorkgroupStorageSize } = adapter.limits;
  return new GpuBackend(
    await adapter.requestDevice({
      requiredFeatures: adapter.features.has('timestamp-query') ? ['timestamp-query'] : [],
      requiredLimits: { maxBufferSize, maxStorageBufferBindingSize, maxComputeWorkgroupStorageSize },
    }),
    instance,
    software,
  );
}
