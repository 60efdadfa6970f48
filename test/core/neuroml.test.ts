import { describe, expect, test } from 'vitest';
import { inputsFrom } from '../../src/core/experiment/inputs';
import { loadExperiment, readExperiment } from '../../src/core/models';
import { compile, functionOf } from '../../src/core/formula/evaluate';
import { parseFormula } from '../../src/core/formula/parse';
import { importCell } from '../../src/core/neuron/neuroml/import';
import { cells } from '../support/experiments';
import { cell, channel, density, gate, neuroml, rate, SPHERE, SQUID_FILES } from '../support/neuroml';
import { expectWithin, range } from '../support/numbers';

const inputsOf = (files) =>
  inputsFrom(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));
const imported = (text, others = {}) => importCell('a.nml', 'file', inputsOf({ 'a.nml': text, ...others })).cell;
const withGates = (...gates) => neuroml(channel('c', ...gates), cell([density('c', '1mS_per_cm2', '0mV')]));
const PASSIVE = withGates();

const RATES = [
  rate('forwardRate', 'ExpRate', '2per_ms', '10mV', '20mV'),
  rate('reverseRate', 'SigmoidRate', '3per_ms', '-30mV', '-5mV'),
];
const INF = rate('steadyState', 'SigmoidVariable', '1', '-40mV', '8mV');
const TAU = '<timeCourse type="fixedTimeCourse" tau="0.004s"/>';
const q10 = (factor, from) => `<q10Settings type="q10ExpTemp" q10Factor="${factor}" experimentalTemp="${from}"/>`;

describe('gates', () => {
  const VOLTAGES = [-80, -40, 25];
  const [alpha, beta] = [(v) => 2 * Math.exp((v - 10) / 20), (v) => 3 / (1 + Math.exp((v + 30) / 5))];
  const [share, inverse] = [(v) => alpha(v) / (alpha(v) + beta(v)), (v) => 1 / (alpha(v) + beta(v))];
  const [inf, tau] = [(v) => 1 / (1 + Math.exp(-(v + 40) / 8)), () => 4];
  const HALVING = '<q10Settings type="q10Fixed" fixedQ10="2"/>';

  test.each([
    ['gateHHrates', RATES, { alpha, beta }],
    ['gateHHrates', [...RATES, HALVING], { alpha: (v) => 2 * alpha(v), beta: (v) => 2 * beta(v) }],
    ['gateHHtauInf', [TAU, INF], { inf, tau }],
    ['gateHHratesTau', [...RATES, TAU], { inf: share, tau }],
    ['gateHHratesInf', [...RATES, INF, HALVING], { inf, tau: (v) => inverse(v) / 2 }],
    ['gateHHratesTauInf', [...RATES, TAU, INF], { inf, tau }],
    ['gateHHInstantaneous', [INF], { inf }],
  ])('%s has its equations, as a tag or as a type', (tag, parts, expected) => {
    const { x } = imported(withGates(gate(tag, 'x', 2, ...parts))).channels.c.gates;
    const { power, instant = false, ...formulas } = x;
    expect([power, instant, Object.keys(formulas)]).toEqual([2, tag === 'gateHHInstantaneous', Object.keys(expected)]);
    for (const [key, exact] of Object.entries(expected))
      expectWithin(VOLTAGES.map(functionOf(parseFormula(x[key]))), VOLTAGES.map(exact), 1e-12);
    const generic = `<gate id="x" type="${tag}" instances="2">${parts.join('')}</gate>`;
    expect(imported(withGates(generic)).channels.c.gates.x).toEqual(x);
  });

  test('with one Q10 from two temperatures share the first', () => {
    const gates = [
      gate('gateHHtauInf', 'x', 1, TAU, INF, q10(3, '295.15K')),
      gate('gateHHtauInf', 'y', 1, TAU, INF, q10(3, '32 degC')),
    ];
    const { c } = imported(withGates(...gates)).channels;
    expect(c).toMatchObject({ q10: 3, q10Temperature: 22, gates: { x: { tau: '4' } } });
    expect(functionOf(parseFormula(c.gates.y.tau))(0)).toBeCloseTo(12, 10);
  });
});

describe('a ComponentType', () => {
  const constant = (name, dimension, value) => `<Constant name="${name}" dimension="${dimension}" value="${value}"/>`;
  const derived = (name, value) => `<DerivedVariable name="${name}" exposure="${name}" value="${value}"/>`;
  const type = (base, declared, ...dynamics) =>
    `<ComponentType name="own" extends="${base}">${declared}<Dynamics>${dynamics.join('')}</Dynamics></ComponentType>`;
  const gateWith = (definition, tag, ...parts) =>
    imported(withGates(gate(tag, 'x', 1, ...parts)).replace('\n', `\n${definition}`)).channels.c.gates.x;
  const timeCourse = (...dynamics) => {
    const declared = constant('MS', 'time', '1 ms') + constant('MV', 'voltage', '0.001 V');
    const definition = type('baseVoltageDepTime', declared, derived('V', 'v / MV'), ...dynamics);
    return gateWith(definition, 'gateHHratesTau', ...RATES, '<timeCourse type="own"/>').tau;
  };

  test('works in SI units, with its parameters and calcium', () => {
    const declared = `<Parameter name="half" dimension="concentration"/>${constant('S', 'time', '1s')}`;
    const definition = type(
      'baseVoltageConcDepRate',
      declared,
      derived('r', '-(v - 0.1) * 50 / (1 + (half/caConc)^2) / S'),
    );
    const { alpha } = gateWith(definition, 'gateHHrates', '<forwardRate type="own" half="2e-6M"/>', RATES[1]);
    const at = compile(parseFormula(alpha), (name) => (v) => (name === 'ca' ? 0.001 : v));
    expectWithin([-60, 20].map(at), [0.0016, 0.0008], 1e-15);
  });

  test("takes the first case that holds, and knows its gate's rates", () => {
    const tau = timeCourse(
      '<ConditionalDerivedVariable name="t" exposure="t">',
      '<Case value="0.003"/>',
      '<Case condition="(V .lt. -70) .or. (v .geq. 0.05 .and. V .neq. 60)" value="(1 - (V - 1) / (2 * 50)) * MS"/>',
      '<Case condition="V .eq. 10" value="1 / alpha"/>',
      '</ConditionalDerivedVariable>',
    );
    expectWithin([-99, -70, 10, 51, 60].map(functionOf(parseFormula(tau))), [2, 3, 0.5, 0.5, 3], 1e-12);
  });

  test.each([
    [[derived('t', 'MS * pressure')], '<DerivedVariable name="t"> cannot be read. It uses pressure.'],
    [[derived('t', 'random(1)')], 'The function random is not supported.'],
    [[derived('t', 'a'), derived('a', 't')], 'depends on itself'],
    [['<StateVariable name="t"/>'], '<StateVariable name="t"> is not supported in <Dynamics>'],
    [
      [derived('t', 'a0'), ...range(40).map((i) => derived(`a${i}`, i < 39 ? `a${i + 1} + a${i + 1}` : 'V'))],
      '1000 characters',
    ],
  ])('is refused in case %#', (dynamics, message) => expect(() => timeCourse(...dynamics)).toThrow(message));
});

test('a segment is a sphere, or the side of a frustum', () => {
  const ends = '<proximal x="1" y="1" z="1" diameter="2"/><distal x="1" y="5" z="1" diameter="8"/>';
  const areas = [SPHERE, ends].map((each) => imported(neuroml(cell([], { ends: each }))).area);
  expectWithin(areas, [400 * Math.PI, 25 * Math.PI], 1e-9);
});

test('a density acts only if its group holds the segment', () => {
  const groups =
    '<segmentGroup id="a"><include segmentGroup="b"/></segmentGroup><segmentGroup id="b"><member segment="0"/></segmentGroup><segmentGroup id="none"/>';
  const membrane = [
    density('c', '1S_per_m2', '0mV', 'segmentGroup="a"'),
    density('d', '1S_per_m2', '0mV', 'segmentGroup="none"'),
  ];
  const result = importCell(
    'a.nml',
    '',
    inputsOf({ 'a.nml': neuroml(channel('c'), channel('d'), cell(membrane, { groups })) }),
  );
  expect(Object.keys(result.cell.channels)).toEqual(['c']);
  expect(result.unused.map(({ tag }) => tag)).toEqual(['channelDensity', 'ionChannelHH']);
});

test.each([
  ['decayingPoolConcentrationModel', 'shellThickness="1e-4cm"', 'depth', (10 ** 3 - 9 ** 3) / (3 * 10 ** 2)],
  ['fixedFactorConcentrationModel', 'rho="52 mol_per_m_per_A_per_s"', 'gain', 5.2e-4],
  ['fixedFactorConcentrationModel', 'rho="5.2e-10 mol_per_cm_per_uA_per_ms"', 'gain', 5.2e-4],
])('%s with %s is a pool', (tag, size, key, value) => {
  const inside =
    '<species id="ca" ion="ca" concentrationModel="pool" initialConcentration="1e-10mol_per_cm3" initialExtConcentration="0.002M"/>';
  const { calcium, channels } = imported(
    neuroml(
      `<${tag} id="pool" ion="ca" restingConc="5e-5mM" decayConstant="0.02s" ${size}/>`,
      channel('c'),
      cell(['<channelDensityNernst id="c" ionChannel="c" condDensity="1S_per_m2" ion="ca"/>'], { inside }),
    ),
  );
  expect(calcium).toEqual({ rest: 5e-5, tau: 20, initial: 1e-4, [key]: expect.closeTo(value, 12) });
  expect(channels.c).toEqual({ gmax: 0.1, calcium: true, nernst: { outside: 2, valence: 2 }, gates: {} });
});

describe('what cannot be imported is refused by name and line', () => {
  const timed = (...more) => gate('gateHHtauInf', 'x', 1, TAU, INF, ...more);
  test.each([
    [withGates('<gateOwn id="x"/>'), 'Line 3: <gateOwn id="x"> is not supported in <ionChannelHH>'],
    [withGates('<gateFractional id="x" instances="2"/>'), 'Line 3: <gateFractional id="x"> is not supported'],
    [withGates(timed()).replace('fixedTimeCourse', 'own'), 'Line 4: <timeCourse> has the type "own"'],
    [withGates(timed(TAU)), 'Line 6: <timeCourse> repeats the one on line 4'],
    [withGates(gate('gateHHtauInf', 'x', 1, INF)), 'Line 3: <gateHHtauInf id="x"> needs a <timeCourse>'],
    [withGates(timed(), timed()), 'Line 7: <gateHHtauInf id="x"> has the id of another'],
    [PASSIVE.replaceAll('ionChannelHH', 'ionChannelOwn'), 'Line 2: <ionChannelOwn id="c"> is not supported'],
    [PASSIVE.replace('channelDensity', 'channelDensityGHK'), 'Line 7: <channelDensityGHK id="c"> is not supported'],
    [
      PASSIVE.replace('erev', 'vShift="1mV" erev').replaceAll('\n', '\r\n'),
      'Line 7: <channelDensity id="c"> has the attribute vShift',
    ],
    [PASSIVE.replace('"0mV"', '"0ms"'), 'has erev="0ms". Give a number in V, mV'],
    [PASSIVE.replace('ionChannel="c"', 'ionChannel="C"'), 'which no file or <include> defines. Did you mean "c"?'],
    [PASSIVE.replace('</segment>', '</segment><segment id="1"/>'), 'Line 5: <segment id="1"> has no parent'],
    [neuroml(cell([]), cell([])), 'several cells'],
    [neuroml('<izhikevichCell id="z"/>'), 'Line 2: <izhikevichCell id="z"> is not supported'],
    [neuroml(channel('c')), 'It has no <cell>, only <ionChannelHH id="c">'],
    [neuroml('<include href="gone.nml"/>'), 'Line 2: <include> names "gone.nml"'],
    [neuroml('<include href="https://example.invalid/c.nml"/>'), 'nothing is fetched'],
    [PASSIVE.replace('</cell>', ''), /not well-formed XML.*line \d/],
    ['<!DOCTYPE neuroml [<!ENTITY a "b">]><neuroml>&a;</neuroml>', 'not well-formed XML'],
    ['<Lems/>', 'It starts with <Lems>'],
    ['', 'The file is empty'],
  ])('case %#', (text, message) => expect(() => imported(text)).toThrow(message));

  test('in an included file', () => {
    const text = neuroml('<include href="b.nml"/>', cell([density('c', '1S_per_m2', '0V')]));
    expect(() => imported(text, { 'b.nml': neuroml(channel('c', '<gateOwn/>')) })).toThrow(
      'Line 3 of "b.nml": <gateOwn>',
    );
  });

  test('past the limits', () => {
    const including = (...names) => neuroml(...names.map((name) => `<include href="${name}"/>`));
    const files = (count, text) => Object.fromEntries(range(count).map((i) => [i, text(i)]));
    expect(() =>
      imported(
        including(0),
        files(20, (i) => including(i + 1)),
      ),
    ).toThrow('16 levels');
    expect(() =>
      imported(
        including(...range(300)),
        files(300, () => including()),
      ),
    ).toThrow('256 files');
    expect(() =>
      imported(
        including(0, 1),
        files(2, () => neuroml(' '.repeat(16.1e6))),
      ),
    ).toThrow('32 MB in all');
    expect(() => imported(neuroml('<a>'.repeat(32), '</a>'.repeat(32)))).toThrow('The limit is 32 levels');
    expect(() => imported(`<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]>${neuroml('&e;')}`)).toThrow('&e;');
    expect(() => imported(neuroml(cell(Array(257).fill('<spikeThresh value="0mV"/>'))))).toThrow('The limit is 256');
    expect(() => imported(neuroml('<a>'.repeat(1e5), '</a>'.repeat(1e5)))).toThrow('nest too deeply');
  });
});

describe('in an experiment', () => {
  const [inputs, file] = [inputsOf(SQUID_FILES), 'cells/squid.nml'];
  const GMAX = 'populations.cells.cell.channels.na.gmax';
  const load = (experiment, settings = [], from = inputs) => loadExperiment(JSON.stringify(experiment), settings, from);

  test("the cell's own keys and --set win, and reading it again changes nothing", () => {
    const own = { file, v0: -70, channels: { k: { gates: { n: { inf: '0.5', tau: '2' } } } } };
    const { filled } = load(cells({ cell: own }), [{ path: GMAX, value: 60, source: '--set' }]).experiment;
    const { v0, capacitance, channels } = filled.populations.cells.cell;
    expect([v0, capacitance, channels.na.gmax, channels.k.gmax]).toEqual([-70, 1, 60, 36]);
    expect(channels.k.gates.n).toEqual({ power: 4, instant: false, inf: '0.5', tau: '2' });
    expect(readExperiment(JSON.parse(JSON.stringify(filled)), inputs).filled).toEqual(filled);
  });

  test('an imported value can be swept', () => {
    const { experiment, warnings } = load(cells({ cell: { file }, sweep: { [GMAX]: [0, 60] } }));
    expect([experiment.points, warnings]).toEqual([2, []]);
  });

  test('a preset beside the file is refused', () => {
    expect(() => load(cells({ cell: { file, preset: 'squid' } }))).toThrow('"preset" or from "file"');
  });

  test('warnings name what is left out, and a temperature that is not given', () => {
    const text = withGates(gate('gateHHtauInf', 'x', 1, TAU, INF, q10(3, '20degC'))).replace(
      '</neuroml>',
      '<pulseGenerator id="p"/><network id="n"/></neuroml>',
    );
    const warned = (more) =>
      load(cells({ cell: { file }, ...more }), [], inputsOf({ [file]: text })).warnings.map(({ message }) => message);
    const left = 'Only the cell is imported, without <pulseGenerator id="p">, <network id="n">.';
    expect(warned({})).toEqual([left, expect.stringContaining('Set "temperature"')]);
    expect(warned({ temperature: 20 })).toEqual([left]);
  });

  test("the temperature is that of the file's network, unless the experiment has its own", () => {
    const loadAt = (temperatures, more = {}, settings = []) => {
      const networks = temperatures.map((at) => `<network type="networkWithTemperature" temperature="${at}"/>`);
      const text = withGates().replace('</neuroml>', `${networks.join('')}</neuroml>`);
      return load(cells({ cell: { file }, ...more }), settings, inputsOf({ [file]: text }));
    };
    const { experiment, warnings } = loadAt(['308.15 K', '35degC']);
    expect([experiment.filled.temperature, warnings[0].message]).toEqual([35, expect.stringContaining('35 °C')]);
    expect(loadAt(['35degC'], { temperature: 20 }).experiment.filled.temperature).toBe(20);

    const differing = ['35degC', '22degC'];
    expect(() => loadAt(differing)).toThrow('differ in temperature: 35 and 22 °C');
    const setting = { path: 'temperature', value: 20, source: '--set' };
    expect(loadAt(differing, {}, [setting]).experiment.filled.temperature).toBe(20);
    expect(loadAt(differing, { sweep: [{ temperature: [10, 20] }] }).experiment.points).toBe(2);
  });
});
