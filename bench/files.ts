/** How the time to read a file grows with its size. */
import { encode } from 'fast-png';
import { parseSource } from '../src/core/experiment/source';
import { readArray } from '../src/core/files/array';
import { readEdges } from '../src/core/neuron/network/edges';
import { readPoints } from '../src/core/files/points';
import { readRecording } from '../src/core/files/signal';
import { SWC } from '../src/core/neuron/morphology/swc';
import { parseElements } from '../src/core/neuron/neuroml/element';
import { inTurns, ratios, report, summarise } from './harness';

const ROWS = 20_000;

const wave = (i: number): string => Math.sin(i).toFixed(6);

const text =
  (head: string, row: (i: number) => string, foot = '') =>
  (rows: number): Uint8Array =>
    Buffer.from([head, ...Array.from({ length: rows }, (_, i) => row(i)), foot].join('\r\n'));

const image = (rows: number): Uint8Array =>
  encode({ width: 20, height: rows, channels: 1, data: new Uint8Array(20 * rows).map((_, i) => 1e4 * Math.sin(i)) });

const decoded = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

const READERS: Record<string, [make: (rows: number) => Uint8Array, read: (bytes: Uint8Array) => unknown]> = {
  Experiment: [text('[', (i) => `"${wave(i)} nA",`, ']'), (bytes) => parseSource(decoded(bytes))],
  Signal: [text('time_us,p_Pa', (i) => `${i},${wave(i)}`), readRecording],
  'Edge list': [text('from,to,weight', (i) => `n${i % 997},n${i % 991},${wave(i)}`), readEdges],
  'Sweep points': [text('a,b', (i) => `${wave(i)} nA,${i}`), readPoints],
  'Medium as text': [text('', (i) => `${wave(i)},${wave(-i)},${i}`), (bytes) => readArray('a.csv', bytes, {}, [])],
  'Medium as PNG': [image, (bytes) => readArray('a.png', bytes, {}, [])],
  SWC: [text('', (i) => `${i + 1} 3 ${i} ${wave(i)} 0 1 ${i || -1}`), SWC.read],
  'NeuroML elements': [
    text('<neuroml>', (i) => `<input id="i${i}"/>`, '</neuroml>'),
    (bytes) => parseElements(decoded(bytes), undefined),
  ],
};

export async function filesBench(): Promise<void> {
  for (const [name, [make, read]] of Object.entries(READERS)) {
    const secondsPerByte = (bytes: Uint8Array) => (): number => {
      const started = performance.now();
      read(bytes);
      return (performance.now() - started) / 1000 / bytes.length;
    };
    const { small, large } = await inTurns({
      small: secondsPerByte(make(ROWS)),
      large: secondsPerByte(make(10 * ROWS)),
    });
    report(`${name}: time for a byte, at ten times the rows`, `×${summarise(ratios(large, small))}`);
    report(`${name}: MB/s`, summarise(large.map((seconds) => 1e-6 / seconds)));
  }
}
