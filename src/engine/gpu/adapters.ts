import { delimiter } from 'node:path';
import { messageOf } from '../../core/problem';
import type { Adapter } from '../host/protocol';
import { GpuBackend } from './backend';
import { calmPolling } from './polling';

/** Where a card is offered through several APIs, the first of these wins. */
const BACKENDS = ['metal', 'd3d12', 'vulkan'];
/** Dawn would round them to 65 µs, which is longer than most dispatches. */
const EXACT_TIMESTAMPS = 'disable-dawn-features=timestamp_quantization';
const RAISED_LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxComputeWorkgroupStorageSize',
  'maxStorageBuffersPerShaderStage',
] as const;
const SOFTWARE = /swiftshader|llvmpipe|lavapipe|basic render/i;
const DISCRETE = /nvidia|geforce|quadro|tesla|radeon (rx|pro)|instinct|\barc\b/i;

/** What Dawn's binary is linked to, and a system may lack. */
const LIBRARIES: Partial<Record<NodeJS.Platform, string>> = {
  win32: "Microsoft's Visual C++ Redistributable",
  darwin: 'macOS 26',
  linux: 'glibc 2.34 and the libstdc++ of GCC 12',
};

function unloadable(error: unknown): never {
  const needs = (error as NodeJS.ErrnoException).code === 'ERR_DLOPEN_FAILED' && LIBRARIES[process.platform];
  throw needs ? new Error(`Dawn needs ${needs}, and did not load: ${messageOf(error)}`, { cause: error }) : error;
}

async function dawn(options: string[]): Promise<GPU> {
  const { create, globals } = await import('webgpu').catch(unloadable);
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
  const backendOf = (name: string): string | undefined =>
    BACKENDS.find((backend) => all.some((other) => other.backend === backend && other.name === name));
  const rank = ({ name, software }: Adapter): number =>
    software ? (/llvmpipe/.test(name) ? 2 : 3) : DISCRETE.test(name) ? 0 : 1;
  return BACKENDS.flatMap((api) => all.filter(({ backend, name }) => backend === api && backendOf(name) === api)).sort(
    (a, b) => rank(a) - rank(b),
  );
}

/** Best first, and otherwise in Dawn's order. Cards of one name are each listed. */
export async function listAdapters(softwareDrivers: string[]): Promise<Adapter[]> {
  const adapters = await offered();
  const chosenByUser = process.env.VK_ICD_FILENAMES ?? process.env.VK_DRIVER_FILES;
  if (adapters.length > 0 || softwareDrivers.length === 0 || chosenByUser !== undefined) return adapters;
  process.env.VK_ICD_FILENAMES = softwareDrivers.join(delimiter);
  return offered();
}

export async function openAdapter(listed: Adapter): Promise<GpuBackend> {
  const { backend, name } = listed;
  const instance = await dawn([`backend=${backend}`, `adapter=${name}`, EXACT_TIMESTAMPS]);
  const adapter = await instance.requestAdapter();
  if (!adapter) throw new Error(`${name} could not be opened.`);
  return new GpuBackend(
    await adapter.requestDevice({
      requiredFeatures: adapter.features.has('timestamp-query') ? ['timestamp-query'] : [],
      requiredLimits: Object.fromEntries(RAISED_LIMITS.map((name) => [name, adapter.limits[name]])),
    }),
    instance,
    listed,
  );
}
