import { delimiter } from 'node:path';
import { messageOf } from '../../../core/problem';
import type { Adapter } from './adapter';
import { GpuBackend } from './backend';
import { DAWN_NEEDS } from './needs';
import { calmPolling } from './polling';

/** The back ends that are accepted. Dawn uses its platform's own, unless the environment names another. */
const BACKENDS = ['metal', 'd3d12', 'vulkan'];
/** Dawn would otherwise round timestamps to 65 µs, which is longer than most dispatches. */
const EXACT_TIMESTAMPS = 'disable-dawn-features=timestamp_quantization';
const RAISED_LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxComputeWorkgroupStorageSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
  'maxStorageBuffersPerShaderStage',
] as const;
const SOFTWARE = /swiftshader|llvmpipe|lavapipe|basic render/i;
/** This makes Dawn put a laptop's own card before its integrated one. Listing and opening must see the same order. */
const FASTEST_FIRST: GPURequestAdapterOptions = { powerPreference: 'high-performance' };

function unloadable(error: unknown): never {
  const needs = (error as NodeJS.ErrnoException).code === 'ERR_DLOPEN_FAILED' && DAWN_NEEDS[process.platform];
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
    await instance.requestAdapter(FASTEST_FIRST);
  } catch (error) {
    listing = messageOf(error);
  }
  const all = [...listing.matchAll(/backend: '(\w+)', name: '(.*)'/g)].map(([, backend, name]) => ({
    backend,
    name,
    software: SOFTWARE.test(name),
  }));
  const rank = ({ name, software }: Adapter): number => (!software ? 0 : name.includes('llvmpipe') ? 1 : 2);
  return all.filter(({ backend }) => BACKENDS.includes(backend)).sort((a, b) => rank(a) - rank(b));
}

/** Lists the adapters, with the best first and otherwise in Dawn's order. Cards of the same name are each listed. */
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
  const adapter = await instance.requestAdapter(FASTEST_FIRST);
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
