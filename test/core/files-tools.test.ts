/** Tables as pandas 3.0, R 4.6, NumPy 2.5 and networkx 3.7 write them, and the keys that settle the rest. */
import { encode } from 'fast-png';
import { describe, expect, test } from 'vitest';
import { inputsFrom } from '../../src/core/experiment/inputs';
import { loadExperiment } from '../../src/core/models';
import { parseSource } from '../../src/core/experiment/source';
import { readArray } from '../../src/core/files/array';
import { readEdges } from '../../src/core/neuron/network/edges';
import { readRecording } from '../../src/core/files/signal';
import { SWC } from '../../src/core/neuron/morphology/swc';
import { decodeText } from '../../src/core/files/text';

function edges(text, columns = undefined) {
  const { cells, sources, targets, weights, delays, types } = readEdges(Buffer.from(text), columns);
  const parts = (i) => [weights?.[i], delays?.[i], types?.names[types.ofRow[i]]].filter((part) => part !== undefined);
  return [...sources].map((source, i) => [`${cells[source]}>${cells[targets[i]]}`, ...parts(i)].join(':')).join(' ');
}

describe('an edge list', () => {
  test.each([
    ',bodyId_pre,bodyId_post,weight\n0,1,2,4.0\n1,2,0,2.5',
    ',Unnamed: 0,pre,post,weight\n7,0,1,2,4.0\n3,1,2,0,2.5',
    ',0,1,2\n0,1,2,4.0\n1,2,0,2.5',
    ' pre post weight\n0 1 2 4.0\n1 2 0 2.5',
    'post_gid,pre_gid,weight\n2,1,4\n0,2,2.5',
    '"","pre","post","weight"\n"1",1,2,4\n"2",2,0,2.5',
    '"pre" "post" "weight"\n"4" 1 2 4\n"2" 2 0 2.5',
    '"V1" "V2" "V3"\n"1" 1 2 4\n"2" 2 0 2.5',
    '# post pre weight\n2,1,4\n0,2,2.5',
    '# post,pre,weight\n# by me\n2 1 4\n0 2 2.5',
    "1 2 {'weight': 4.0}\n2 0 {'weight': np.float64(2.5)}",
  ])('reads %j', (text) => expect(edges(text)).toBe('1>2:4 2>0:2.5'));

  test.each([
    ['source,target\nPC #1,PC #2\nPC #2,PC # 3 # last', 'PC #1>PC #2 PC #2>PC # 3'],
    ['"from" "to"\n"1" "PC #1" "PC #2"', 'PC #1>PC #2'],
    ['cell 1,cell 2\ncell 2,cell 3', 'cell 1>cell 2 cell 2>cell 3'],
    ['node 2,node 1\nA,B', 'B>A'],
    ['A,B\nB,C\n7,8', 'A>B B>C 7>8'],
    [',index,pre,post\n0,5,1,2', '1>2'],
    ['# edges from paper\n1 2 4', '1>2:4'],
    ['# id pre post weight x y z\n7 1 2 4 0 0 0', '1>2:4'],
    ['A B {}\nC D {}', 'A>B C>D'],
    ['(0, 0) (0, 1) {}', '(0, 0)>(0, 1)'],
    ["A B {'weight': 3, 'note': 'a, b', 'delay': 2}\nC D {'delay': 1}", 'A>B:3:2 C>D:1:1'],
    ['"from","to","Delay..s."\n0,1,2', '0>1:2000'],
    ['from,to,delaysec\n0,1,2', '0>1:2000'],
  ])('reads %j', (text, expected) => expect(edges(text)).toBe(expected));

  test.each([
    [',i,j\n0,1,2', { source: 'j', target: 'i' }, '2>1'],
    ['b a\n2 1', { source: 2, target: 1 }, '1>2'],
    ['up,down\nA,B', { source: 'up', target: 'down' }, 'A>B'],
    ['A,B,exc\nC,D,inh', { source: 1, target: 2 }, 'A>B:exc C>D:inh'],
    ['0,1,2\n1,2,4.0', { source: '0', target: '1' }, '1>2:4'],
    ['0,1,2\n1,2,4', { source: '0', target: '1' }, '1>2:4'],
    ['0,1,2\n1,2,4', { source: 1, target: 2 }, '0>1:2 1>2:4'],
    ['0,1\n1,2\n0,1', { source: '0', target: '1' }, '1>2 0>1'],
    ['# j i delay\n2 1 4', { source: 'i', target: 'j' }, '1>2:4'],
    [',pre,post,g\n0,1,2,4', { weight: 'g' }, '1>2:4'],
    ['pre,post,distance\n1,2,4', { source: 'pre', target: 'post' }, '1>2'],
    ['pre,post,weight,lag (ms)\n1,2,4,3', { delay: 'lag (ms)' }, '1>2:4:3'],
    ['Each row is post, then pre\n2;1;4', { source: 2, target: 1 }, '1>2:4'],
    ['pre,post,weight,count\n0,1,2,3', { weight: 'count' }, '0>1:3'],
    ['pre,post,delay_steps\n0,1,2', { 'delay (us)': 3 }, '0>1:0.002'],
  ])('refuses %j until it has the columns %j', (text, columns, expected) => {
    expect(() => edges(text)).toThrow('"columns"');
    expect(edges(text, columns)).toBe(expected);
  });

  test.each([
    ['a,b\n0,1', { source: 'a', target: 'c' }, 'gives "c" for "target", but the file\'s columns are "a", "b"'],
    ['a,b\n0,1', { source: 'a', target: 1 }, 'Give each its own column'],
    ['a,b\n0,1', { source: 'a', targte: 'b' }, 'Did you mean "target"?'],
    ['pre post weight\n4 3 2 1\n2 2 0 3', undefined, 'Line 2 has 4 cells'],
    ['pre,post\nA,B\npre,post\nC,D', undefined, 'Line 3 repeats the header'],
    ['pre,post\n7.20576E+17,7.20576E+17', undefined, 'has lost digits'],
  ])('refuses %j with the columns %j', (text, columns, message) => expect(() => edges(text, columns)).toThrow(message));
});

describe('a recording', () => {
  /** Times with no unit are in ms, as for a current. */
  function recording(text, keys = {}) {
    const { times, values, unit } = readRecording(Buffer.from(text), keys, -3);
    return `${times} s, ${values} ${unit}`;
  }

  test.each([
    '"Time..s.","Current..pA."\n0,1\n2,3',
    '"Time..s." "Current..pA."\n"1" 0 1\n"2" 2 3',
    '"";"t..µs.";"I.pA."\n"1";0;1\n"2";2e+06;3',
    'Time_s_,Current_pA_\n0,1\n2,3',
    'timeInSeconds,I.pA\n0,1\n2,3',
    'time in micro seconds,I_pA\n0,1\n2e6,3',
    '# I_pA t_s\n1 0\n3 2\n# end',
    'Sweep\n# Time (s), Current (pA)\n0.0 1\n2 3',
    ',I_pA\n0.0,1\n2000.0,3',
  ])('reads %j', (text) => expect(recording(text)).toBe('0,2 s, 1,3 pA'));

  test.each([
    ['x,y_pA\n0,1\n2,3', { columns: { 'time (s)': 'x' } }],
    ['t_s,v_mV,i_pA\n0,9,1\n2,9,3', { columns: { value: 'i_pA' } }],
    ['time_days,i_pA\n0,1\n2,3', { columns: { time_s: 1 } }],
    ['Time...s.,i_pA\n0,1\n2,3', { columns: { time_s: 1 } }],
    ['0,1\n2,3', { columns: { time_s: 1, value_pA: 2 } }],
    ['t_s,i (amps)\n0,1\n2,3', { unit: 'pA' }],
    ['t_s,p_kPa_raw\n0,1\n2,3', { unit: 'pA' }],
  ])('refuses %j until it has %j', (text, keys) => {
    expect(() => recording(text)).toThrow(`"${Object.keys(keys)[0]}"`);
    expect(recording(text, keys)).toBe('0,2 s, 1,3 pA');
  });

  test('finds no amperes in the name of a channel', () => {
    expect(recording('t_s,Channel A\n0,1\n2,3')).toBe('0,2 s, 1,3 undefined');
  });
});

test('an SWC header is known, or is settled by columns', () => {
  const bytes = Buffer.from('id,type,x,y,z,up,size\n1,1,0,0,0,-1,5\n2,3,9,0,0,1,2');
  expect(() => SWC.read(bytes)).toThrow('"columns"');
  expect(SWC.read(bytes, { parent: 'up', radius: 7 }).points[1]).toMatchObject({ radius: 2, parent: 0 });
});

test.each([
  ['"na.gmax..S.cm2." "temperature"\n"1" 0.12 6\n"2" 0.09 8', undefined],
  ['run,gNa (S/cm2),temperature\n7,0.12,6\n9,0.09,8', { 'na.gmax': 'gNa (S/cm2)' }],
  ['0.12 6\n0.09 8', { 'na.gmax (S/cm2)': 1, temperature: 2 }],
])('sweep points are read from %j with the columns %j', (text, columns) => {
  const sweep = { points: { file: 'p.csv', columns } };
  const json = { version: 1, model: 'neuron', steps: 1, populations: { a: { cell: 'squid' } }, sweep };
  const { axes } = loadExperiment(JSON.stringify(json), [], inputsFrom({ 'p.csv': Buffer.from(text) })).experiment;
  expect(axes.map(({ values }) => values.join())).toEqual(['120,90', '6,8']);
});

describe('a mask', () => {
  const mask = (name, bytes, keys = {}, grid = [30, 40]) => {
    const { shape, values } = readArray(name, Buffer.from(bytes), keys, grid, true);
    return `${shape}: ${Array.from(values).join('')}`;
  };

  test.each([
    '0,1,2,3\n0,0,1,1\n0,1,1,0\n0,0,0,0',
    ',0,1,2,3\n0,False,False,True,True\n1,False,True,True,False\n2,False,False,False,False',
    '0,0,0,1,1\n1,0,1,1,0\n2,0,0,0,0',
    '10,0,0,1,1\n20,0,1,1,0\n30,0,0,0,0',
    '0.0,0.5,1.0,1.5\n0,0,1,1\n0,1,1,0\n0,0,0,0',
    ',0.0,0.5,1.0,1.5\n0.1,0,0,1,1\n0.2,0,1,1,0\n0.3,0,0,0,0',
    '"V1" "V2" "V3" "V4"\n"1" FALSE FALSE TRUE TRUE\n"2" FALSE TRUE TRUE FALSE\n"3" FALSE FALSE FALSE FALSE',
  ])('has no wall from the labels of %j', (text) => expect(mask('m.csv', text)).toBe('3,4: 001101100000'));

  test('may be raw bytes, or an image of the labels 0 and 1', () => {
    expect(mask('m.raw', [0, 1, 1, 0, 0, 0], { type: 'uint8', fastest: 'x' }, [2, 3])).toBe('2,3: 010100');
    const image = (...data) => encode({ width: 3, height: 1, channels: 1, data: Uint8Array.from(data) });
    expect(mask('m.png', image(0, 1, 0))).toBe('3,1: 010');
    expect(mask('m.png', image(0, 255, 0))).toBe('3,1: 101');
  });

  test('with a row for each y needs fastest', () => {
    const text = '0 1\n1 1\n0 0';
    expect(() => mask('m.txt', text, {}, [2, 3])).toThrow('"fastest"');
    expect(mask('m.txt', text, { fastest: 'x' }, [2, 3])).toBe('2,3: 010110');
    expect(mask('m.txt', text, { fastest: 'y' }, [2, 3])).toBe('3,2: 011100');
  });
});

describe('a raw array', () => {
  const scramble = (n) => Math.imul(n ^ (n >>> 15), 0x85ebca6b);
  const noise = (x, y, z) => scramble(scramble(scramble(1 + x + 1000 * y + 1e6 * z))) / 2 ** 31;
  const MEDIA = {
    layers: (x, y, z) => (y + z < 20 ? 1500 : 3000),
    gradient: (x, y, z) => 1500 + 10 * (y + z),
    'noisy layers': (x, y, z) => (y + z < 20 ? 1500 : 3000) + 20 * noise(x, y, z),
    'a ball': (x, y) => (Math.hypot(x - 30, y - 20) < 9 ? 3000 : 1500),
    'a ball in layers': (x, y) => (y < 20 ? 1500 : 3000) + (Math.hypot(x - 30, y - 28) < 3 ? 200 : 0),
  };
  const BLAMELESS = {
    noise,
    constant: () => 1500,
    slab: (x) => (x >= 30 && x < 49 ? 3000 : 1500),
    'a gradient along x': (x) => x,
    checkers: (x, y) => (Math.floor(x / 5) + Math.floor(y / 5)) % 2,
  };
  function stored(medium, [nx, ny, nz = 1], xFastest) {
    const values = new Float32Array(nx * ny * nz).map((_, i) =>
      xFastest
        ? medium(i % nx, Math.floor(i / nx) % ny, Math.floor(i / nx / ny))
        : medium(Math.floor(i / ny / nz), Math.floor(i / nz) % ny, i % nz),
    );
    return new Uint8Array(values.buffer);
  }
  const SHAPES = [
    [120, 40],
    [57, 90],
    [60, 45, 12],
  ];
  const read = (bytes, shape, fastest = undefined) =>
    Buffer.from(readArray('c.bin', bytes, { fastest }, shape).values.buffer);

  test.each(Object.keys(MEDIA))('of %s with x fastest is refused until it says so', (name) => {
    for (const shape of SHAPES) {
      const bytes = stored(MEDIA[name], shape, true);
      expect(() => read(bytes, shape)).toThrow('set "fastest" to "x"');
      expect(read(bytes, shape, 'x').equals(stored(MEDIA[name], shape, false))).toBe(true);
      expect(read(bytes, shape, 'xyz'[shape.length - 1]).equals(bytes)).toBe(true);
    }
  });

  test.each(Object.entries({ ...MEDIA, ...BLAMELESS }))('of %s in the usual order is read', (_, medium) => {
    for (const shape of [...SHAPES, [64, 64], [50, 150]]) {
      const bytes = stored(medium, shape, false);
      expect(read(bytes, shape).equals(bytes)).toBe(true);
    }
  });

  test.each([[[48, 96]], [[48, 144]], [[40, 40, 80]]])(
    'of shape %j shows x fastest without making stripes',
    (shape) => {
      const layers = (x, y, z) => ((shape.length > 2 ? z : y) < 23 ? 1500 : 3000);
      for (const medium of [MEDIA['a ball'], MEDIA.gradient, BLAMELESS.slab, layers]) {
        expect(() => read(stored(medium, shape, true), shape)).toThrow('set "fastest" to "x"');
        expect(() => read(stored(medium, shape, false), shape)).not.toThrow();
      }
    },
  );

  test('cannot have its middle axis fastest', () => {
    expect(() => read(new Uint8Array(32), [2, 2, 2], 'y')).toThrow('only x or the last axis');
  });
});

test('a byte that is not UTF-8 is refused, except in a title, a comment or a note', () => {
  const latin = (text) => Buffer.from(text, 'latin1');
  expect(() => readRecording(latin('t,p_µPa\n0,1\n1,2'))).toThrow('column 2 has a character that is not UTF-8');
  expect(() => readEdges(latin('pre,post\nZoë,Zoé'))).toThrow('Line 2 has a character that is not UTF-8');
  expect(() => readEdges(Buffer.from('pre,post\nA,B', 'utf16le'))).toThrow('Save the file as UTF-8');
  const experiment = (text) => parseSource(decodeText(latin(text))).value;
  expect(() => experiment('{"dt": "25 µs"}')).toThrow('not UTF-8');
  expect(() => experiment('{"Zoë": 1}')).toThrow('not UTF-8');
  expect(experiment('{"dt": 0.025} // 25 µs')).toEqual({ dt: 0.025 });
  expect([...readRecording(latin('At 21 °C\n# Zoë\nt,p,note\n0,1,é\n1,2,')).values]).toEqual([1, 2]);
});

test.each([
  [
    'neuron',
    { populations: { a: { cell: 'squid' } } },
    (keys) => ({ stimuli: { s: { ...keys, target: 'a', unit: keys.unit && 'pA' } } }),
  ],
  [
    'wave',
    { grid: { points: [99], spacing: 1 }, medium: 'water' },
    (signal) => ({ sources: { s: { kind: 'point', position: [9], signal } } }),
  ],
])('a %s experiment hands columns and unit to the reader', (model, rest, using) => {
  const inputs = inputsFrom({ 's.csv': Buffer.from('a,b (bar)\n0,0\n1,1\n2,0') });
  const load = (keys) =>
    loadExperiment(
      JSON.stringify({ version: 1, model, steps: 1, ...rest, ...using({ kind: 'file', file: 's.csv', ...keys }) }),
      [],
      inputs,
    );
  expect(() => load({})).toThrow('"columns"');
  expect(() => load({ columns: { time: 'a' } })).toThrow('"unit"');
  expect(load({ columns: { time: 'a' }, unit: 'kPa' }).experiment.points).toBe(1);
});
