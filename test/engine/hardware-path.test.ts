/** Each GPU kernel as a card gets it, without a software adapter's shortcuts, and within WebGPU's default limits. */
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { cable, circuit, exp, GAP, inject, probesAlong, project } from '../support/circuit';
import { elements } from '../support/dg';
import { CPU, GPU, openEngine } from '../support/engine';
import { cells, probe } from '../support/experiments';
import { imposedGpu } from '../support/imposed';
import { largest, largestError } from '../support/numbers';
import { pointSource, probesAt, relativeError, ricker, runWaves, waves } from '../support/wave';

const DEFAULT_LIMITS = [128 * 2 ** 20, 16 * 2 ** 10, 8, 256];

const engine = openEngine();
const card = imposedGpu();
beforeAll(() => Object.entries(card.env).forEach(([name, value]) => vi.stubEnv(name, value)));
afterAll(() => void vi.unstubAllEnvs());

/** The text of the shaders that were compiled since the last call. */
function compiled() {
  const shaders = card.shaders();
  for (const { limits } of shaders) expect(limits).toEqual(DEFAULT_LIMITS);
  return shaders.map(({ code }) => code).join('\n');
}

test('the adapter passes for a card', async () => {
  const [gpu] = await engine.devices.gpus();
  expect(gpu).toMatchObject({ name: 'Card', software: false });
  const { api } = await engine.devices.open(gpu);
  expect(await api.bindingBytes()).toBe(DEFAULT_LIMITS[0]);
});

const squid = (size) => ({ size, cell: 'squid' });
const axon = (compartments) =>
  circuit(
    { axon: { size: 2, cell: cable(600, 2, compartments, { preset: 'squid' }) } },
    { steps: 40, dt: 0.05, stimuli: { drive: inject('axon', 2, { at: 0 }) }, probes: probesAlong('axon', [0.2]) },
  );
const linked = (size, synapse, weight, more) =>
  circuit(
    { a: squid(size), b: squid(3) },
    {
      ...{ steps: 100, dt: 0.05, stimuli: { drive: inject('a', 0.5) }, probes: { p0: probe('v', 0, 'b') } },
      projections: { ab: project('a', 'b', synapse, weight, more) },
    },
  );

test.each([
  ['single cells', cells({ size: 300, steps: 200, dt: 0.025, probes: { p0: probe('v', 299) } }), /fn advance/],
  ['a network', linked(300, exp(2), 0.05, { delay: 0.5 }), /fn stepSystem.*stepAll/],
  ['a cable in workgroup memory', axon(150), /THREADS = 256[^]*var<workgroup> work/],
  ['a cable in chains', axon(700), /THREADS = 160[^]*fn eliminateChain/],
  ['a cable too long for workgroup memory', axon(2100), /THREADS = 256[^]*return scratch\[/],
  ['gap junctions in one workgroup', linked(200, GAP, 0.05), /THREADS = 256[^]*var<workgroup> work/],
  ['gap junctions across workgroups', linked(2100, GAP, 0.005), /fn iterateAll/],
])("the kernel of %s gives the CPU's voltages", async (_, experiment, kernel) => {
  const voltages = async (backEnd) => (await backEnd.run(experiment, { engine })).table('traces').numbers('p0_mV');
  const [exact, actual] = [await voltages(CPU), await voltages(GPU)];
  expect(largest(exact.map((v) => v - exact[0]))).toBeGreaterThan(20);
  expect(largestError(actual, exact)).toBeLessThan(0.05);
  expect(compiled()).toMatch(kernel);
});

/** A source and a probe in a pressure that reaches every cell. Samples are 35 steps apart, so a line's unrolled loop runs. */
function scene(points, more, make = waves) {
  const middle = points.map((count) => count / 2);
  return make(points, {
    ...{ steps: 70, dt: 0.125, sampleInterval: 4.375, boundaries: 'rigid', initial: { pressure: 'cos(x/9)' } },
    sources: { s: pointSource(middle, ricker(0.1)) },
    probes: probesAt([middle.map((x) => x + 0.75)]),
    fields: { last: { kind: 'snapshot', time: 8.75 } },
    ...more,
  });
}

const lossy = {
  boundaries: 'absorbing',
  medium: { density: '1000 + x', attenuation: 0.001, referenceFrequency: 0.1 },
};

test.each([
  ['a line in one workgroup', scene([1000], { order: 2 }), /TILES = 1u/],
  ['a line in tiles', scene([3000], { order: 2 }), /TILES = (?!1u)/],
  ['a ring that fills workgroup memory', scene([8193], { order: 8, boundaries: 'periodic' }), /TILES = 1u/],
  ['a ring too long for a workgroup', scene([8400], { order: 4, boundaries: 'periodic' }), /fn advance/],
  ['a plane in tiles', scene([70, 90], { order: 2, ...lossy }), /fn gather/],
  ['a plane', scene([40, 50], { order: 8, ...lossy }), /fn advance/],
  ['a volume in macrocells', scene([24, 20, 16], { order: 4, macrocells: [2, 1, 1] }), /fn advance/],
  ['elements in a plane', scene([12, 10], { degree: 2, dt: 0.0625, steps: 140 }, elements), /fn ratesOf/],
  ['the largest elements', scene([5, 4, 4], { degree: 4, dt: 0.03125, steps: 280 }, elements), /fn ratesOf/],
])("the kernel of %s gives the CPU's pressures", async (_, experiment, kernel) => {
  const [exact, actual] = [await runWaves(CPU, experiment), await runWaves(GPU, experiment, { engine })];
  expect(relativeError(actual.trace('p0'), exact.trace('p0'))).toBeLessThan(1e-4);
  expect(relativeError(actual.field('last').values, exact.field('last').values)).toBeLessThan(1e-4);
  expect(compiled()).toMatch(kernel);
});

test('the kernels that measure peaks give a rate for each', async () => {
  const { api } = await engine.devices.open((await engine.devices.gpus())[0]);
  const peaks = await api.peaks();
  for (const name of ['bytesPerSecond', 'flopsPerSecond', 'launchSeconds', 'breadth'])
    expect(peaks[name]).toSatisfy((value) => value > 0 && Number.isFinite(value));
  expect(compiled()).toMatch(/@compute/);
});
