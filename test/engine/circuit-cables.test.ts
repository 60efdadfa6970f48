import { describe, expect, test } from 'vitest';
import {
  cable,
  circuit,
  clamp,
  exp,
  inject,
  measure,
  MEMBRANE,
  probesAlong,
  project,
  REST,
  runWith,
  spikesOf,
} from '../support/circuit';
import {
  cableNetwork,
  cableSeries,
  crossings,
  kernelOf,
  once,
  passiveNetwork,
  rungeKutta,
  sum,
  timesOf,
} from '../support/circuit-reference';
import { BACK_ENDS } from '../support/engine';
import { differences, expectWithin, range } from '../support/numbers';
import { squidChannels } from '../support/reference';

/** The pA that flow into each node through the couplings. */
function axialCurrents(couplings, v) {
  const currents = v.map(() => 0);
  for (const [i, j, conductance] of couplings) {
    currents[i] += conductance * (v[j] - v[i]);
    currents[j] -= conductance * (v[j] - v[i]);
  }
  return currents;
}

const AXON = { length: 2000, diameter: 1, count: 50, duration: 8 };

/** The time at which a spike passes each compartment of a squid axon that has 0.2 nA in its first. */
const passages = once(() => {
  const { length, diameter, count, duration } = AXON;
  const { nodes, couplings } = cableNetwork(length, diameter, count);
  const { na, k, leak } = squidChannels();
  const gates = [na.gates.m, na.gates.h, k.gates.n];
  const slope = (_, state) => {
    const [v, ...x] = range(4).map((row) => state.slice(row * count, (row + 1) * count));
    const axial = axialCurrents(couplings, v);
    axial[0] += 200;
    const ionic = (i) =>
      na.gmax * x[0][i] ** 3 * x[1][i] * (v[i] - na.reversal) +
      k.gmax * x[2][i] ** 4 * (v[i] - k.reversal) +
      leak.gmax * (v[i] - leak.reversal);
    return v
      .map((_, i) => axial[i] / nodes[i].capacitance - ionic(i))
      .concat(...gates.map(({ inf, tau }, row) => v.map((u, i) => (inf(u) - x[row][i]) / tau(u))));
  };
  const initial = [REST, ...gates.map(({ inf }) => inf(REST))].flatMap((value) => range(count).map(() => value));
  const states = rungeKutta(slope, initial, timesOf(duration, 0.005), [], 0.006);
  return range(count).map(
    (i) =>
      crossings(
        states.map((state) => state[i]),
        0.005,
      )[0],
  );
});

/**
 * A trunk of 4 mm by 2 um, and two unequal branches that carry it on for another 0.3 length constants at 1 ohm·cm.
 * It is this long so that the rings of membrane where the trunk narrows count for little.
 */
function rallTree() {
  const branch = (id, share, sign) => {
    const diameter = 2 * share ** (2 / 3);
    const [radius, length] = [diameter / 2, 3000 * Math.sqrt(diameter)];
    return [`${id} 3 4000 ${sign * 0.01} 0 ${radius} 2`, `${id + 1} 3 4000 ${sign * length} 0 ${radius} ${id}`];
  };
  return ['1 3 0 0 0 1 -1', '2 3 4000 0 0 1 1', ...branch(3, 0.7, 1), ...branch(5, 0.3, -1), ''].join('\n');
}

describe.each(BACK_ENDS)('on $name', (backEnd) => {
  const { run } = backEnd;

  test.each([100, 2111])('a passive cable of %i compartments follows the series, and does not ring', async (count) => {
    const places = [0, (Math.floor(0.3 * count) + 0.5) / count, 1];
    const results = await run(
      circuit(
        { cells: { cell: cable(1000, 1, count) } },
        {
          duration: 8,
          dt: 0.05,
          stimuli: { drive: inject('cells', 0.1, { at: 0 }) },
          probes: probesAlong('cells', places),
        },
      ),
    );
    const traces = places.map((_, i) => results.table('traces').numbers(`p${i}_mV`));
    const series = (at) =>
      timesOf(8, 0.05).map((t) => REST + cableSeries({ length: 1000, diameter: 1, current: 0.1 }, 1000 * at, t));
    // No step resolves the square root with which the voltage sets off, so the first ten are left out.
    expectWithin(
      traces.flatMap((trace) => trace.slice(10)),
      places.flatMap((at) => series(at).slice(10)),
      0.03,
      'voltages',
    );
    const rises = differences(traces[0]);
    expect(Math.min(...rises)).toBeGreaterThan(0);
    expect(Math.max(...differences(rises.slice(3))), 'the greatest upward bend').toBeLessThan(0);
  });

  test('a tree that obeys the 3/2 rule acts as one cylinder', async () => {
    const cell = { ...MEMBRANE, axialResistivity: 1, morphology: { kind: 'swc', file: 'tree.swc', maxLength: 100 } };
    const probes = {
      root: { target: 'cells', node: 1 },
      thick: { target: 'cells', node: 4 },
      thin: { target: 'cells', node: 6 },
    };
    const experiment = circuit(
      { cells: { cell } },
      { duration: 15, dt: 0.05, sampleInterval: 1, stimuli: { drive: inject('cells', 1, { node: 1 }) }, probes },
    );
    const traces = (await runWith(backEnd, experiment, { 'tree.swc': rallTree() })).table('traces');
    const cylinder = { length: 4000 + 3000 * Math.SQRT2, diameter: 2, current: 1, resistivity: 1 };
    for (const [name, x] of Object.entries({ root: 50, thick: cylinder.length - 50, thin: cylinder.length - 50 })) {
      const expected = timesOf(15, 1).map((t) => REST + cableSeries(cylinder, x, t));
      expectWithin(traces.numbers(`${name}_mV`), expected, 0.01, `voltages at the ${name} end`);
    }
  });

  test('regions have their own leak, capacitance and resistivity, the later on top', async () => {
    const regions = {
      far: { from: 300, gmax: { leak: 0.5 }, capacitance: 2 },
      middle: { from: 200, to: 400, gmax: { leak: 2 }, axialResistivity: 300 },
    };
    const membrane = (x) => ({
      ...(x > 300 && { leak: 0.5, capacitance: 2 }),
      ...(x > 200 && x < 400 && { leak: 2, resistivity: 300 }),
    });
    const probed = [1, 5, 7, 10];
    const results = await run(
      circuit(
        { cells: { cell: { ...cable(600, 2, 12), regions } } },
        {
          duration: 5,
          sampleInterval: 0.5,
          stimuli: { drive: inject('cells', 0.2, { at: 2.5 / 12 }) },
          probes: probesAlong(
            'cells',
            probed.map((i) => (i + 0.5) / 12),
          ),
        },
      ),
    );
    const exact = passiveNetwork({ ...cableNetwork(600, 2, 12, { membrane }), currents: { 2: 0.2 } }, 5, 0.5);
    expectWithin(
      probed.flatMap((_, i) => results.table('traces').numbers(`p${i}_mV`)),
      probed.flatMap((i) => exact[i]),
      0.002,
      'voltages',
    );
  });

  test('a clamp on a cable gives the nA that its compartment leaks and passes on', async () => {
    const { nodes, couplings } = cableNetwork(600, 2, 12);
    const probes = { i: { target: 'cells', variable: 'clamp', at: 3.5 / 12 }, v: { target: 'cells', at: 10.5 / 12 } };
    const stimuli = { hold: clamp('cells', -25, { at: 3.5 / 12, start: 0 }) };
    const traces = (
      await run(circuit({ cells: { cell: cable(600, 2, 12) } }, { duration: 5, sampleInterval: 0.5, stimuli, probes }))
    ).table('traces');
    const exact = passiveNetwork(
      { nodes: nodes.with(3, { capacitance: Infinity, leak: 0 }), couplings, initial: { 3: -25 } },
      5,
      0.5,
    );
    const currents = exact[3].map(
      (_, t) =>
        (40 * nodes[3].leak -
          axialCurrents(
            couplings,
            exact.map((trace) => trace[t]),
          )[3]) /
        1000,
    );
    expectWithin(traces.numbers('v_mV'), exact[10], 0.005, 'voltages');
    expectWithin(traces.numbers('i_nA'), currents.with(0, 0), 0.002, 'currents');
  });

  test('a spike travels along a squid axon as by Runge-Kutta', async () => {
    const { length, diameter, count, duration } = AXON;
    const cell = cable(length, diameter, count, { preset: 'squid', spikeAt: 0.91 });
    const results = await run(
      circuit(
        { axon: { cell } },
        { duration, stimuli: { drive: inject('axon', 0.2, { at: 0 }) }, record: { timing: true } },
      ),
    );
    expectWithin(spikesOf(results, 'axon'), [passages()[45]], 0.005, 'spike times');
    const velocity = length / 2 / (passages()[37] - passages()[12]) / 1000;
    expectWithin(measure(results, 'axon.velocity_m/s') / velocity, 1, 0.001, 'the velocity');
  });

  test('a synapse acts at its place on a dendrite', async () => {
    const { nodes, couplings } = cableNetwork(500, 1, 10);
    const results = await run(
      circuit(
        { pre: { cell: 'squid' }, post: { cell: cable(500, 1, 10) } },
        {
          duration: 6,
          sampleInterval: 0.25,
          stimuli: { drive: inject('pre', 0.2) },
          projections: { syn: project('pre', 'post', exp(1), 3, { at: 0.75, delay: 0.5 }) },
          probes: probesAlong('post', [0.15, 0.75]),
        },
      ),
    );
    const arrivals = spikesOf(results, 'pre').map((time) => time + 0.5);
    expect(arrivals).toHaveLength(1);
    const synaptic = (t, v) => -3 * v * sum(arrivals.map((time) => kernelOf(exp(1))(t - time)));
    const slope = (t, v) =>
      axialCurrents(couplings, v).map(
        (axial, i) =>
          (axial + nodes[i].leak * (REST - v[i]) + (i === 7 ? synaptic(t, v[i]) : 0)) / nodes[i].capacitance,
      );
    const states = rungeKutta(
      slope,
      nodes.map(() => REST),
      timesOf(6, 0.25),
      arrivals,
    );
    const expected = [1, 7].flatMap((i) => states.map((v) => v[i]));
    expectWithin(['p0_mV', 'p1_mV'].flatMap(results.table('traces').numbers), expected, 0.01, 'voltages');
  });
});
