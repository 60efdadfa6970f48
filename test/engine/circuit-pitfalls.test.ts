/** Set-ups in which a plain method would give a wrong number without a word. */
import { describe, expect, test } from 'vitest';
import { cable, circuit, clamp, exp, inject, loadWith, measure, passive, project } from '../support/circuit';
import { BACK_ENDS } from '../support/engine';

const fibre = { cell: cable(100, 0.3, 10) };

describe.each(BACK_ENDS)('on $name', ({ run }) => {
  test('a very strong synapse takes a cell or a thin cable to its reversal, and not past it', async () => {
    const strong = (target) => ({ kind: 'poisson', target, rate: 0, weight: 1, synapse: exp(3, { initial: 5000 }) });
    const results = await run(
      circuit(
        { ball: passive(), fibre },
        {
          duration: 1,
          dt: 0.05,
          stimuli: { a: strong('ball'), b: strong('fibre') },
          probes: { ball: { target: 'ball' }, fibre: { target: 'fibre' } },
        },
      ),
    );
    for (const column of ['ball_mV', 'fibre_mV']) {
      const later = results.table('traces').numbers(column).slice(1);
      expect(Math.max(...later)).toBeLessThan(0);
      expect(Math.min(...later)).toBeGreaterThan(-2);
    }
  });

  test('a spike that starts between the marks has no velocity, and one from either end has the same', async () => {
    const results = await run(
      circuit(
        { axon: { cell: cable(2000, 1, 100, { preset: 'squid' }) } },
        {
          duration: 8,
          dt: 0.025,
          stimuli: { kick: inject('axon', 1, { stop: 0.5 }) },
          record: { timing: true },
          sweep: { 'stimuli.kick.at': [0, 0.3, 0.5, 1] },
        },
      ),
    );
    const [forth, near, middle, back] = results.table('summary').numbers('axon.velocity_m/s');
    expect([near, middle]).toEqual([NaN, NaN]);
    expect(forth).toBeGreaterThan(0.2);
    expect(back / forth).toBeCloseTo(1, 2);
  });

  test.each([
    ['single compartments', 'squid'],
    ['cables', cable(50, 5, 5, { preset: 'squid' })],
  ])('a network of %s fires alike with no probe, and with one whose last sample is out of turn', async (_, cell) => {
    const network = circuit(
      { cells: { size: 6, cell } },
      {
        duration: 10.03,
        dt: 0.01,
        sampleInterval: 0.07,
        stimuli: { kick: inject('cells', 0.2, { cells: 0 }) },
        projections: { all: project('cells', 'cells', exp(2), 10, { delay: 0.05 }) },
      },
    );
    const probes = { v: { target: 'cells', cell: 5 } };
    const [bare, probed] = [await run(network), await run({ ...network, probes })];
    const everyStep = await run({ ...network, probes, sampleInterval: 0.01 });
    expect(bare.table('spikes').rows.length).toBeGreaterThanOrEqual(6);
    expect(probed.table('spikes').rows).toEqual(bare.table('spikes').rows);
    expect(probed.table('traces').rows).toEqual(
      everyStep.table('traces').rows.filter((_, i) => i % 7 === 0 || i === 1003),
    );
  });

  test('probes of a clamp and of a synapse find them on a cable', async () => {
    const results = await run(
      circuit(
        { source: passive(), fibre },
        {
          duration: 1,
          stimuli: { hold: clamp('fibre', -20, { at: 0.5 }) },
          projections: { syn: project('source', 'fibre', exp(5, { initial: 2 }), 1, { at: 0.9 }) },
          probes: { i: { target: 'fibre', variable: 'clamp' }, g: { target: 'fibre', variable: 'syn.g' } },
        },
      ),
    );
    const last = (column) => results.table('traces').numbers(column).at(-1);
    expect(last('g_nS')).toBeCloseTo(2 * Math.exp(-0.2), 4);
    expect(last('i_nA') / measure(results, 'fibre.clamp_end_nA')).toBeCloseTo(1, 2);
  });
});

test('a cable that is cut too coarsely gets a warning', () => {
  const warned = (compartments) =>
    loadWith(circuit({ axon: { cell: cable(60_000, 1, compartments) } }, { duration: 1 })).warnings.map(
      ({ path }) => path,
    );
  expect(warned(7)).toEqual(['populations.axon.cell.morphology.compartments']);
  expect(warned(1000)).toEqual([]);
});
