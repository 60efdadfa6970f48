import { describe, expect, test } from 'vitest';
import { binned, profileOf } from '../../src/core/profile/profile';
import { byActivity, noCounts } from '../../src/core/profile/record';
import { reportOf } from '../../src/core/profile/report';
import { crossovers, crossoverSize } from '../../src/core/profile/sizes';
import { TimeSpans, unpack } from '../../src/core/profile/spans';

const GPU = { id: 'gpu0', name: 'card', kind: 'gpu' };
const CPU = { id: 'cpu', name: 'chip', kind: 'cpu' };
const PEAKS = {
  card: { bytesPerSecond: 1e12, flopsPerSecond: 1e13, launchSeconds: 2e-6, breadth: 50_000 },
  chip: { bytesPerSecond: 1e10, flopsPerSecond: 1e11, launchSeconds: 5e-5, breadth: 8 },
};

/** A second on a device, in which each activity has one span, in ms. */
function second(device, spans, counts = {}, more = {}) {
  const packed = byActivity((name) =>
    Float64Array.from(spans[name] ? [...spans[name], spans[name][1] - spans[name][0]] : []),
  );
  const full = {
    ...noCounts(),
    breadth: 1000 * PEAKS[device.name].breadth,
    mainMemoryBytes: counts.bytes ?? 0,
    ...counts,
  };
  return {
    label: device.id,
    device,
    record: { start: 0, end: 1000, timestamps: true, spans: packed, counts: full, ...more },
  };
}
const reported = (source, peaks = PEAKS) => reportOf(profileOf([source]), peaks).devices[0];
const BUSY = { compute: [0, 1000] };

describe('the verdict', () => {
  test.each([
    ['memory', /90% of its peak, and/, GPU, BUSY, { bytes: 9e11, flops: 1e12, launches: 1000 }],
    ['memory', /150% .* caches/, GPU, BUSY, { bytes: 1.5e12, flops: 1e12 }],
    ['memory', /^The nearest limit/, GPU, BUSY, { bytes: 1e11, flops: 1e11 }],
    ['arithmetic', /^The nearest limit/, GPU, BUSY, { bytes: 1e11, residentBytes: 1e11, flops: 1e11 }],
    ['arithmetic', /runs at 45%/, GPU, BUSY, { bytes: 1e9, flops: 4.5e12, launches: 50 }],
    ['arithmetic', /main memory at 30%/, CPU, BUSY, { bytes: 3e10, mainMemoryBytes: 3e9, flops: 6e10 }],
    ['arithmetic', /runs at 80%/, CPU, BUSY, { bytes: 6e9, flops: 4e10, doubleFlops: 4e10 }],
    ['launches', /lasts 2.5 µs, .* 2 µs/, GPU, BUSY, { bytes: 1e10, launches: 4e5, breadth: 1e6 }],
    ['launches', /between batches take 80%/, GPU, { compute: [0, 200], issue: [200, 700] }, {}],
    ['too little work', /302 invocations .* 50,000/, GPU, BUSY, { flops: 1e11, launches: 50, breadth: 302e3 }],
    ['too little work', /1 of 8 threads/, CPU, BUSY, { flops: 1e10, launches: 1e4, breadth: 1000 }],
    ['too little work', /setting up takes 90%/, GPU, { setup: [0, 900], compute: [900, 1000] }, { bytes: 1e11 }],
    ['transfers', /copying takes 70%/, GPU, { compute: [0, 300], transfer: [300, 1000] }, {}],
    ['recording', /results for 90%/, GPU, { compute: [0, 100], record: [0, 1000] }, {}],
    ['another device', /idle for 60%/, CPU, { compute: [0, 400], wait: [400, 1000] }, {}],
    ['another device', /called off .* 60%/, CPU, { discarded: [0, 600], compute: [600, 1000] }, {}],
    ['another run', /for 70%/, CPU, { compute: [0, 300], other: [300, 1000] }, {}],
  ])('is %s, saying %s', (limit, words, device, spans, counts) => {
    const { verdict } = reported(second(device, spans, counts));
    expect(verdict.limit).toBe(limit);
    expect(verdict.sentence).toMatch(words);
    expect(verdict.sentence).toContain(`limit is ${limit}:`);
  });

  test('does not blame work that is hidden behind computing', () => {
    const spans = { compute: [0, 900], transfer: [0, 950], record: [0, 1000] };
    const { verdict, figures } = reported(second(GPU, spans, { bytes: 8.1e11 }));
    expect(verdict.limit).toBe('memory');
    expect(figures.shares).toMatchObject({ compute: 0.9, transfer: 0.05, record: 0.05, idle: 0 });
    expect(figures.ofPeak.memory).toBeCloseTo(0.9, 12);
  });

  test('names no limit of a busy device without its peaks', () => {
    const { verdict } = reported(second(GPU, BUSY, { bytes: 9e11 }), {});
    expect(verdict).toEqual({ sentence: expect.stringContaining('peaks must be measured') });
  });

  test('of a device that ran out of work early is the other device', () => {
    const sources = [
      second(CPU, { compute: [0, 300] }, { flops: 1 }, { end: 300 }),
      second(GPU, BUSY, { flops: 9e12 }),
    ];
    const { devices } = reportOf(profileOf(sources), PEAKS);
    expect(devices.map(({ label, verdict }) => [label, verdict.limit])).toEqual([
      ['gpu0', 'arithmetic'],
      ['cpu', 'another device'],
    ]);
  });

  test('of devices that all wait for edges is their transfer', () => {
    const sources = [CPU, GPU].map((device) => second(device, { compute: [0, 300], wait: [300, 1000] }));
    const { devices } = reportOf(profileOf(sources), PEAKS);
    expect(devices.map(({ verdict }) => verdict.limit)).toEqual(['transfers', 'transfers']);
  });

  test('of a run that keeps to its pace is that pace', () => {
    const paced = { ...profileOf([second(CPU, { compute: [0, 700] }, { flops: 6e10 })]), paced: true };
    expect(reportOf(paced, PEAKS).devices[0].verdict.limit).toBe('the speed setting');
  });

  test.each([
    [/without GPU timestamps/, second(GPU, BUSY, {}, { timestamps: false })],
    [/stays in registers/, second(GPU, BUSY, { bytes: 1e6, residentBytes: 1e6 })],
    [/at most 10% of these bytes reach main memory/, second(CPU, BUSY, { bytes: 3e10, mainMemoryBytes: 3e9 })],
    [/fits in cache/, second(CPU, BUSY, { bytes: 3e10, mainMemoryBytes: 0 })],
    [/Caches serve/, second(GPU, BUSY, { bytes: 2e12 })],
  ])('comes with the note %s', (note, source) => {
    expect(reported(source).notes.join(' ')).toMatch(note);
  });
});

test('a million spans shrink to a few, and keep their busy time where it was', () => {
  const spans = new TimeSpans(200);
  for (let i = 0; i < 1e6; i++) spans.add(i, i + (i < 5e5 ? 0.25 : 0.75));
  const packed = spans.pack();
  const list = unpack(packed);
  expect(list.length).toBeLessThanOrEqual(200);
  expect(list.every(({ start }, i) => i === 0 || start >= list[i - 1].end)).toBe(true);
  expect(list.reduce((sum, { busy }) => sum + busy, 0)).toBe(5e5);
  expect(binned(packed, 0, 1e6, 4)).toEqual([0.25, 0.25, 0.75, 0.75].map((share) => expect.closeTo(share, 1)));
});

describe('a GPU overtakes the CPU', () => {
  const curve = (device, time) =>
    [10, 100, 1000, 10_000].map((size) => ({ problem: 'cells', device, size, stepSeconds: time(size) }));
  const cpu = curve(CPU, (size) => size);

  test('where their curves cross', () => {
    expect(crossovers([...cpu, ...curve(GPU, () => 450)], 'cell')).toEqual([
      { size: expect.closeTo(450, 9), sentence: 'gpu0 overtakes the CPU at about 450 cells.' },
    ]);
  });

  test('always, never, or only after its last setback', () => {
    const against = (time) => crossoverSize(cpu, curve(GPU, time));
    expect(against(() => 1)).toBe(0);
    expect(against((size) => 2 * size)).toBe(Infinity);
    expect(against((size) => (size === 1000 ? 2000 : size / 2))).toBeCloseTo(1000 * Math.sqrt(10), 9);
  });
});
