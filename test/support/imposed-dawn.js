/**
 * Loaded into a GPU's process before the product, by `imposedGpu`. It makes the machine's best adapter, which may be a
 * software one, look like other people's cards. They have only WebGPU's default limits.
 */
import { appendFileSync } from 'node:fs';
import { dawn, wrap } from './dawn.js';

const { cards, zeroStamps, log } = JSON.parse(process.env.IMPOSED_GPU);
const { GPUAdapter, GPUDevice, GPUCommandEncoder, GPUBufferUsage } = dawn.globals;
const { create } = dawn;

const instances = [];

async function request(flags, options) {
  instances.push(create(flags));
  return instances.at(-1).requestAdapter(options);
}

async function realAdapter() {
  const listing = await request(['adapter=none of them'], { powerPreference: 'high-performance' }).catch(String);
  const all = [...String(listing).matchAll(/backend: '(\w+)', name: '(.*)'/g)];
  return all.find(([, , name]) => !name.includes('SwiftShader')) ?? all.at(0);
}

// As in Dawn, a discrete card comes first only when high performance is asked for, and the first name that fits is opened.
dawn.create = (flags) => ({
  async requestAdapter(options) {
    const real = await realAdapter();
    if (!real) return null;
    const [, backend, name] = real;
    const sorted = options?.powerPreference === 'high-performance';
    const listed = sorted ? cards.toSorted((a, b) => Boolean(a.integrated) - Boolean(b.integrated)) : cards;
    const wanted = flags.find((flag) => flag.startsWith('adapter=')).slice('adapter='.length);
    const others = flags.filter((flag) => !/^(adapter|backend)=/.test(flag));
    if (listed.some((card) => card.name.includes(wanted))) return request([...others, `adapter=${name}`], options);
    // SwiftShader would take minutes over the line kernel that a card gets under Vulkan.
    const api = name.includes('SwiftShader') ? 'd3d12' : backend;
    throw new Error(listed.map((card) => ` * backend: '${api}', name: '${card.name}'`).join('\n'));
  },
});

wrap(GPUAdapter.prototype, 'requestDevice', (original, { requiredFeatures }) => original({ requiredFeatures }));

wrap(GPUDevice.prototype, 'createShaderModule', function (original, descriptor) {
  const { maxStorageBufferBindingSize, maxComputeWorkgroupStorageSize } = this.limits;
  const { maxStorageBuffersPerShaderStage, maxComputeInvocationsPerWorkgroup } = this.limits;
  const limits = [
    maxStorageBufferBindingSize,
    maxComputeWorkgroupStorageSize,
    maxStorageBuffersPerShaderStage,
    maxComputeInvocationsPerWorkgroup,
  ];
  appendFileSync(log, `${JSON.stringify({ limits, code: descriptor.code })}\n`);
  return original(descriptor);
});

if (zeroStamps) {
  const zeroed = new Set();
  wrap(GPUCommandEncoder.prototype, 'beginComputePass', (original, descriptor) => {
    const pass = original(descriptor);
    const { beginningOfPassWriteIndex, endOfPassWriteIndex } = descriptor?.timestampWrites ?? {};
    const queries = [beginningOfPassWriteIndex, endOfPassWriteIndex].filter((query) => query !== undefined);
    for (const query of queries) zeroed.add(query);
    wrap(pass, 'dispatchWorkgroups', (dispatch, ...groups) => {
      for (const query of queries) zeroed.delete(query);
      dispatch(...groups);
    });
    return pass;
  });
  wrap(GPUDevice.prototype, 'createBuffer', (original, { usage, ...rest }) =>
    original({ ...rest, usage: usage & GPUBufferUsage.QUERY_RESOLVE ? usage | GPUBufferUsage.COPY_DST : usage }),
  );
  wrap(GPUCommandEncoder.prototype, 'resolveQuerySet', function (original, set, first, count, buffer, offset) {
    original(set, first, count, buffer, offset);
    for (const query of zeroed) this.clearBuffer(buffer, 8 * query, 8);
    zeroed.clear();
  });
}
