/** NeuroML cells and networks give what their equations give, or what the same model gives when it is typed in. */
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { importedText } from '../../src/api/import';
import { parseSource } from '../../src/core/experiment/source';
import { circuit, clamp, exp, exp2, GAP, inject, loadWith, project, runWith, spikesOf } from '../support/circuit';
import { CPU, CPU_F64 } from '../support/engine';
import {
  cableGroup,
  cell,
  channel,
  cylinder,
  density,
  gate,
  group,
  neuroml,
  rate,
  segment,
  species,
  SQUID_FILES,
} from '../support/neuroml';
import { valuesAt } from '../support/nmodl';
import { expectWithin, largest } from '../support/numbers';
import { folderWith } from '../support/scratch';

const LEAK = density('leak', '0.5mS_per_cm2', '-65mV');
const FROM_FILE = { cell: { file: 'a.nml' } };
const tracesOf = (results, names) => names.map((name) => results.table('traces').numbers(`${name}_mV`));

describe('a cell of several segments', () => {
  const PATH =
    '<inhomogeneousParameter id="path" variable="p" metric="Path Length from root"><proximal translationStart="0"/></inhomogeneousParameter>';
  const GRADED =
    '<channelDensityNonUniform id="h" ionChannel="h" erev="-30mV"><variableParameter parameter="condDensity" segmentGroup="far"><inhomogeneousValue inhomogeneousParameter="path" value="1 + p / 10"/></variableParameter></channelDensityNonUniform>';
  const fileWith = (...groups) => ({
    'a.nml': neuroml(
      ...['leak', 'k', 'h'].map((id) => channel(id)),
      cell(
        [
          LEAK,
          density('k', '2mS_per_cm2', '-90mV', 'segmentGroup="near"'),
          GRADED,
          '<specificCapacitance value="1uF_per_cm2"/><specificCapacitance value="2uF_per_cm2" segmentGroup="far"/>',
        ],
        {
          ends: cylinder(0, 20, 20),
          groups: groups.join(''),
          inside: '<resistivity value="0.15kohm_cm"/>',
        },
      ),
    ),
  });

  test('has its densities by group and by distance', async () => {
    const files = fileWith(
      segment(1, 0, cylinder(20, 120, 2)),
      segment(2, 1, cylinder(120, 170, 1)),
      segment(3, 2, '<distal x="320" y="0" z="0" diameter="1"/>'),
      cableGroup('near', [1], 3),
      cableGroup('tip', [2, 3], 5),
      group('far', [], `<include segmentGroup="tip"/>${PATH}`),
    );
    const branches = {
      soma: { length: 20, diameter: 20, compartments: 1, part: 'soma' },
      near: { length: 100, diameter: 2, compartments: 3, parent: 'soma' },
      far: { length: 200, diameter: 1, compartments: 5, parent: 'near' },
    };
    const typed = {
      morphology: { kind: 'tree', branches },
      axialResistivity: 150,
      channels: {
        leak: { gmax: 0.5, reversal: -65 },
        k: { gmax: 2, reversal: -90, regions: ['near'] },
        h: { gmax: '0.1 + (distance - 100) / 100', reversal: -30, regions: ['far'] },
      },
      regions: { near: { group: 'near' }, far: { group: 'far', capacitance: 2 } },
    };
    const experiment = circuit(
      { read: FROM_FILE, typed: { cell: typed } },
      {
        duration: 5,
        stimuli: {
          a: inject('read', 0.05, { node: 3, at: 0.1 }),
          b: inject('typed', 0.05, { branch: 'far', at: 0.3 }),
        },
        probes: {
          soma: { target: 'read' },
          tip: { target: 'read', node: 3, at: 1 },
          typedSoma: { target: 'typed' },
          typedTip: { target: 'typed', branch: 'far', at: 1 },
        },
      },
    );
    const [soma, tip, typedSoma, typedTip] = tracesOf(
      await runWith(CPU_F64, experiment, files),
      Object.keys(experiment.probes),
    );
    expect(tip.at(-1) - soma.at(-1)).toBeGreaterThan(15);
    expectWithin([...soma, ...tip], [...typedSoma, ...typedTip], 1e-5);
  });

  test('counts the distance on through a sphere along a branch', async () => {
    const files = fileWith(
      segment(1, 0, cylinder(20, 120, 2)),
      segment(2, 1, cylinder(120, 120, 4)),
      segment(3, 2, cylinder(120, 180, 1)),
      group('near', [0]),
      group('far', [1, 2, 3], PATH),
    );
    const probes = Object.fromEntries([1, 2, 3].map((node) => [`g${node}`, { target: 'c', variable: 'h.g', node }]));
    const results = await runWith(CPU_F64, circuit({ c: FROM_FILE }, { steps: 1, probes }), files);
    expectWithin(
      Object.keys(probes).flatMap((name) => valuesAt(results, `${name}_mS/cm2`, [0])),
      [0.6, 1.1, 1.4],
      1e-6,
    );
  });
});

describe('under a clamp', () => {
  const TIMES = [0.5, 2, 5];
  /** Gives a variable at TIMES after a step from −80 to −20 mV. */
  async function stepped(variable, unit, text) {
    const experiment = circuit(
      { c: FROM_FILE },
      {
        duration: 6,
        stimuli: { hold: clamp('c', -20, { holding: -80, start: 1 }) },
        probes: { x: { target: 'c', variable } },
      },
    );
    return valuesAt(
      await runWith(CPU_F64, experiment, { 'a.nml': text }),
      `x_${unit}`,
      TIMES.map((time) => time + 1),
    );
  }
  const relaxing = (inf, tau) => (time) => inf(-20) + (inf(-80) - inf(-20)) * Math.exp(-time / tau);

  test('a kinetic scheme of three states is two equal gates', async () => {
    const link = (from, to, forward, back) => [
      `<forwardTransition id="f${from}" from="${from}" to="${to}">${rate('rate', 'ExpRate', `${forward}per_ms`, '-20mV', '20mV')}</forwardTransition>`,
      `<reverseTransition id="r${from}" from="${from}" to="${to}">${rate('rate', 'ExpRate', `${back}per_ms`, '-20mV', '-40mV')}</reverseTransition>`,
    ];
    const states = '<closedState id="c0"/><closedState id="c1"/><openState id="o"/>';
    const scheme = gate('gateKS', 'n', 1, states, ...link('c0', 'c1', 0.6, 0.1), ...link('c1', 'o', 0.3, 0.2));
    const text = neuroml(channel('k', scheme), cell([density('k', '10mS_per_cm2', '-90mV')]));
    const n = relaxing((v) => 1 / (1 + Math.exp(-(v + 20) / 40 - (v + 20) / 20) / 3), 1 / 0.4);
    expectWithin(
      await stepped('k.g', 'mS/cm2', text),
      TIMES.map((time) => 10 * n(time) ** 2),
      1e-3,
    );
  });

  test('a fractional gate is the sum of its parts, and vShift moves a steady state', async () => {
    const own =
      '<ComponentType name="own" extends="baseVoltageDepVariable"><Constant name="MV" dimension="voltage" value="1mV"/><Requirement name="vShift" dimension="voltage"/><Dynamics><DerivedVariable name="x" exposure="x" value="1 / (1 + exp(-((v - vShift) / MV + 40) / 8))"/></Dynamics></ComponentType>';
    const part = (id, share, tau) =>
      `<subGate id="${id}" fractionalConductance="${share}"><steadyState type="own"/><timeCourse type="fixedTimeCourse" tau="${tau}ms"/></subGate>`;
    const text = neuroml(
      own,
      channel('k', gate('gateFractional', 'n', 1, part('fast', 0.25, 1), part('slow', 0.75, 8))),
      cell([density('k', '10mS_per_cm2', '-90mV', 'vShift="15mV"').replace('channelDensity', 'channelDensityVShift')]),
    );
    const [fast, slow] = [1, 8].map((tau) => relaxing((v) => 1 / (1 + Math.exp(-(v + 25) / 8)), tau));
    expectWithin(
      await stepped('clamp', 'uA/cm2', text),
      TIMES.map((time) => 700 * (0.25 * fast(time) + 0.75 * slow(time))),
      0.01,
    );
  });

  test('a pool fills its shell by the calcium current', async () => {
    const text = neuroml(
      '<decayingPoolConcentrationModel id="pool" ion="ca" restingConc="0mM" decayConstant="4ms" shellThickness="1um"/>',
      channel('cal'),
      cell([density('cal', '1mS_per_cm2', '40mV', 'ion="ca"')], { inside: species('pool') }),
    );
    // A drive of 1 mV gives 1 uA/cm2 over a sphere of 10 um radius, into a shell of 1 um.
    const perMillivolt = (4e-3 * 1e-2 * 4 * Math.PI * 1e-10) / (2 * 96485.3 * (4 / 3) * Math.PI * (1000 - 729) * 1e-18);
    const before = 120 * (1 - Math.exp(-1 / 4));
    const expected = TIMES.map((time) => perMillivolt * (60 + (before - 60) * Math.exp(-time / 4)));
    expectWithin(await stepped('ca', 'mM', text), expected, 1e-4 * largest(expected));
  });
});

test('a steep instant gate that calcium shuts holds the pool that its own channel fills', async () => {
  const [half, width, tau, gain] = [6e-8, 1e-8, 10, 2e-9];
  const own =
    '<ComponentType name="shut" extends="gate"><Parameter name="half" dimension="concentration"/><Parameter name="width" dimension="concentration"/><Dynamics><DerivedVariable name="fcond" exposure="fcond" value="1 / (1 + exp((caConc - half) / width))"/></Dynamics></ComponentType>';
  const files = {
    'a.nml': neuroml(
      own,
      `<fixedFactorConcentrationModel id="pool" ion="ca" restingConc="0mM" decayConstant="${tau}ms" rho="2e-4mol_per_m_per_A_per_s"/>`,
      channel('cal', `<shut id="h" instances="1" half="${half}mM" width="${width}mM"/>`),
      channel('open'),
      cell([density('cal', '1mS_per_cm2', '40mV', 'ion="ca"'), density('open', '1mS_per_cm2', '-80mV', 'ion="ca"')], {
        inside: species('pool').replace('0mM', '2e-6mM'),
      }),
    ),
  };
  // The pool starts where the gate's exponential overflows in float32.
  const experiment = circuit(
    { c: FROM_FILE },
    {
      duration: 100,
      sampleInterval: 10,
      stimuli: { hold: clamp('c', -80, { holding: -80 }) },
      probes: { ca: { target: 'c', variable: 'ca' } },
    },
  );
  const [early, settled] = valuesAt(await runWith(CPU, experiment, files), 'ca_mM', [10, 100]);
  expectWithin(early / 2e-6, Math.exp(-1), 1e-3);
  expectWithin((tau * gain * 120) / (1 + Math.exp((settled - half) / width)) / settled, 1, 1e-3);
});

describe('a network', () => {
  const TIMES = 'gbase="2nS" erev="0mV" tauRise="0.5ms" tauDecay="4ms"';
  const spiking = (synapse) => ({ synapse, weight: 3, delay: 1.5 });
  const gated = (gate) => ({ synapse: { kind: 'graded', reversal: 0, gate: { ...gate, initial: 0 } }, weight: 3 });
  const SIGMOID = '1 / (1 + exp(-(v + 30) / 5))';
  const OWN =
    '<ComponentType name="ownSynapse" extends="baseGradedSynapse"><Property name="weight" dimension="none" defaultValue="1"/><Parameter name="conductance" dimension="conductance"/><Parameter name="erev" dimension="voltage"/><Parameter name="k" dimension="per_time"/><Dynamics><StateVariable name="s"/><DerivedVariable name="vpeer" select="peer/v"/><DerivedVariable name="i" exposure="i" value="weight * conductance * s * (erev-v)"/><TimeDerivative variable="s" value="k * ((1 - s) / (1 + exp(-(vpeer + 0.03) / 0.005)) - s)"/></Dynamics></ComponentType>';
  /** Each synapse in NeuroML, and typed in with the weight of 1.5 and the delay that its connection has. */
  const SYNAPSES = {
    one: ['<expOneSynapse id="one" gbase="2nS" erev="-80mV" tauDecay="3ms"/>', spiking(exp(3, { reversal: -80 }))],
    ONE: [`<expTwoSynapse id="ONE" ${TIMES}/>`, spiking(exp2(0.5, 4))],
    alpha: ['<alphaSynapse id="alpha" gbase="0.002uS" erev="0V" tau="2ms"/>', spiking(exp2(2, 2))],
    nmda: [
      `<blockingPlasticSynapse id="nmda" ${TIMES}><blockMechanism type="voltageConcDepBlockMechanism" species="mg" blockConcentration="1.2mM" scalingConc="2mM" scalingVolt="20mV"/></blockingPlasticSynapse>`,
      spiking(exp2(0.5, 4, { kind: 'nmda', magnesium: 1.2, blockConcentration: 2, blockSlope: 20 })),
    ],
    tiring: [
      `<blockingPlasticSynapse id="tiring" ${TIMES}><tsodyksMarkramDepFacMechanism initReleaseProb="0.4" tauRec="90ms" tauFac="30ms"/></blockingPlasticSynapse>`,
      spiking(exp2(0.5, 4, { shortTerm: { use: 0.4, recovery: 90, facilitation: 30 } })),
    ],
    graded: [
      '<gradedSynapse id="graded" conductance="2nS" erev="0mV" Vth="-30mV" delta="5mV" k="0.2per_ms"/>',
      gated({ inf: SIGMOID, tau: '5 / (1 + exp((v + 30) / 5))' }),
    ],
    own: [
      `${OWN}<ownSynapse id="own" conductance="2nS" erev="0mV" k="0.5per_ms"/>`,
      gated({ alpha: `0.5 * ${SIGMOID}`, beta: '0.5' }),
    ],
    gap: ['<gapJunction id="gap" conductance="2nS"/>', { synapse: GAP, weight: 3 }],
  };
  const NAMES = Object.keys(SYNAPSES);
  const ends = (to) => `presynapticPopulation="source" postsynapticPopulation="${to}"`;
  const CONNECTIONS = {
    gap: (to, id) =>
      `<electricalProjection ${ends(to)}><electricalConnectionInstanceW preCell="../source/0/cell" postCell="../${to}/0/quiet" synapse="${id}" weight="1.5"/></electricalProjection>`,
    graded: (to, id) =>
      `<continuousProjection ${ends(to)}><continuousConnectionInstanceW preCell="0" postCell="0" preComponent="silent" postComponent="${id}" weight="1.5"/></continuousProjection>`,
    spiking: (to, id, more = '') =>
      `<projection ${ends(to)} synapse="${id}"><connectionWD preCellId="../source[0]" postCellId="../${to}[0]" weight="1.5" delay="1.5ms" ${more}/></projection>`,
  };
  const filesOf = (lines, source = 'cell') => ({
    ...SQUID_FILES,
    // The file of a cell often has a network of its own, to try the cell out.
    'trial.nml': neuroml(
      '<include href="cells/squid.nml"/><network id="trial" type="networkWithTemperature" temperature="20degC"/>',
    ),
    'net.nml': neuroml(
      '<include href="trial.nml"/><silentSynapse id="silent"/>',
      '<pulseGenerator id="drive" delay="1ms" duration="30ms" amplitude="100pA"/>',
      cell([LEAK], { id: 'quiet' }),
      cell([LEAK], { id: 'long', groups: segment(1, 0, cylinder(0, 100, 1)) }),
      ...Object.values(SYNAPSES).map(([text]) => text),
      `<network id="net"><population id="source" component="${source}" size="1"/><population id="target" component="quiet" size="${NAMES.length}"/>`,
      ...lines,
      '</network>',
    ),
  });
  function imported(files) {
    const folder = folderWith(files);
    return parseSource(importedText(join(folder, 'net.nml'), folder)).value;
  }

  test('with each kind of synapse runs as when it is typed in', async () => {
    const files = filesOf([
      ...NAMES.map((id, i) =>
        (CONNECTIONS[SYNAPSES[id][1].synapse.kind] ?? CONNECTIONS.spiking)('target', id).replace(
          /(target[/[]|postCell=")0/,
          `$1${i}`,
        ),
      ),
      '<inputList id="in" population="source" component="drive"><inputW id="0" target="../source/0/cell" weight="2"/></inputList>',
    ]);
    const probes = (placeOf) => Object.fromEntries(NAMES.map((_, i) => [`v${i}`, placeOf(i)]));
    const read = await runWith(
      CPU_F64,
      { ...imported(files), duration: 20, probes: probes((i) => ({ target: 'target', cell: i })) },
      files,
    );
    const area = 400 * Math.PI;
    const quiet = { cell: { area, channels: { leak: { gmax: 0.5, reversal: -65 } } } };
    const typed = await CPU_F64.run(
      circuit(
        { source: { cell: { preset: 'squid', area } }, ...Object.fromEntries(NAMES.map((_, i) => [`t${i}`, quiet])) },
        {
          duration: 20,
          stimuli: { drive: inject('source', 0.2, { start: 1 }) },
          projections: Object.fromEntries(
            Object.values(SYNAPSES).map(([, { synapse, weight, ...more }], i) => [
              `p${i}`,
              project('source', `t${i}`, synapse, weight, more),
            ]),
          ),
          probes: probes((i) => ({ target: `t${i}` })),
        },
      ),
    );
    expect(spikesOf(read, 'source')).toHaveLength(2);
    NAMES.forEach((name, i) => {
      const [[actual], [expected]] = [read, typed].map((results) => tracesOf(results, [`v${i}`]));
      expect(largest(expected.map((v) => v + 65)), name).toBeGreaterThan(0.5);
      expectWithin(actual, expected, 1e-4, name);
    });
  });

  test('with a population for each cell becomes one for each kind of cell', () => {
    const names = [...'abcdefghi'];
    const lone = (id) => `<population id="${id}" component="quiet" size="1"/>`;
    const files = filesOf([...names.map(lone), CONNECTIONS.gap('c', 'gap'), CONNECTIONS.gap('d', 'gap')]);
    files['net.nml'] = files['net.nml'].replace(`size="${NAMES.length}"`, 'size="1"');
    const { populations, projections } = imported(files);
    expect(populations).toMatchObject({ cell: { names: ['source'] }, quiet: { names: ['target', ...names] } });
    expect(Object.values(projections)).toMatchObject([{ from: 'cell', to: 'quiet' }]);
  });

  test('warns of synapses that start away from where spikes are detected', () => {
    const warningsFor = (place) => {
      const files = filesOf([CONNECTIONS.spiking('target', 'one', `preSegmentId="${place}"`)], 'long');
      return loadWith(imported(files), files).warnings.map(({ message }) => message);
    };
    expect(warningsFor(0)).toEqual([]);
    expect(warningsFor(1)).toEqual([expect.stringContaining('starts 1 connection elsewhere on the cells of source')]);
  });

  test.each([
    [CONNECTIONS.graded('target', 'gap'), '<gapJunction id="gap"> is not supported as the synapse of the <continuous'],
    [CONNECTIONS.spiking('target', 'graded'), 'is not supported as the synapse of the <connectionWD>'],
    [CONNECTIONS.spiking('target', 'one', 'postSegmentID="1"'), 'has the attribute postSegmentID'],
    [CONNECTIONS.spiking('target', 'one').replace('target[0]', 'target[8]'), 'which is no cell of target'],
    [CONNECTIONS.gap('source', 'gap').replace('weight', 'postSegment="1" weight'), 'joins two places of one cell'],
    ['<population id="p" component="drive" size="1"/>', 'is not supported as the component of <population>'],
  ])('is refused in case %#', (line, message) => expect(() => imported(filesOf([line]))).toThrow(message));
});
