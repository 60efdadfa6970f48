/** A focused bowl through a plate of bone, to steady state, judged against the exact amplitude on its axis. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { NPY } from '../../src/core/files/binary/npy';
import { axialAmplitudes, type BowlScene } from '../references/bowl';
import { percentOff, type AnswerCheck, type BenchJob, type JobRace } from './job';
import { pickRows } from './rows';

const SCENE: BowlScene = {
  frequency: 5e5,
  amplitude: 6e4,
  radius: 0.064,
  diameter: 0.064,
  water: { speed: 1500, density: 1000 },
  plate: { speed: 2800, density: 1850, attenuation: 4, thickness: 0.0065 },
};
const LENGTH = 0.124;
const WIDTH = 0.07;
const BOWL_AT = 0.004;
const PLATE_AT = 0.034;
const AXIS = { from: 0.044, count: 161 };
const WINDOW = [136e-6, 140e-6];

const onAxis = (x: number): number[] => [x, WIDTH / 2, WIDTH / 2];

let exactAmplitudes: number[] | undefined;

function exact(): number[] {
  const spacing = (LENGTH - AXIS.from) / (AXIS.count - 1);
  const distances = Array.from({ length: AXIS.count }, (_, i) => AXIS.from + i * spacing - BOWL_AT);
  return (exactAmplitudes ??= axialAmplitudes(SCENE, distances));
}

/** The last twentieth of the axis probe's rows, which covers the window. */
function lastRows(folder: string): string[][] {
  const file = join(folder, 'probes/axis.csv');
  const { count } = pickRows(file, []);
  const wanted = Array.from({ length: Math.ceil(count / 20) }, (_, i) => count - 1 - i);
  return [...pickRows(file, wanted).rows.values()];
}

/** Fits a tone to each position's samples within the window, by least squares. */
function fittedAmplitudes(rows: string[][]): number[] {
  const sums = Array.from({ length: AXIS.count }, () => ({ cc: 0, cs: 0, ss: 0, pc: 0, ps: 0 }));
  for (const [, time, index, pressure] of rows.filter((row) => Number(row[1]) >= WINDOW[0])) {
    const phase = 2 * Math.PI * SCENE.frequency * Number(time);
    const sum = sums[Number(index)];
    sum.cc += Math.cos(phase) ** 2;
    sum.cs += Math.cos(phase) * Math.sin(phase);
    sum.ss += Math.sin(phase) ** 2;
    sum.pc += Number(pressure) * Math.cos(phase);
    sum.ps += Number(pressure) * Math.sin(phase);
  }
  return sums.map(({ cc, cs, ss, pc, ps }) => Math.hypot(pc * ss - ps * cs, ps * cc - pc * cs) / (cc * ss - cs * cs));
}

const beamOf = (folder: string) => NPY.read(readFileSync(join(folder, 'fields/beam.npy')));

/** The greatest value of the map behind the plate. */
function focalPeak(folder: string): number {
  const { values, shape } = beamOf(folder);
  let peak = 0;
  for (let i = Math.ceil((shape[0] * AXIS.from) / LENGTH) * shape[1] * shape[2]; i < values.length; i++)
    peak = Math.max(peak, values[i]);
  return peak;
}

const checkBeam = (amplitudes: number[], folder: string, limit: number): AnswerCheck[] => [
  { label: 'Amplitude on the axis, % of the peak', error: percentOff(amplitudes, exact()), limit },
  // The map's nodes may miss the axis, and its steps the crest.
  { label: 'Peak of the map, %', error: percentOff([focalPeak(folder)], [Math.max(...exact())]), limit: limit + 2 },
];

function peerArguments(cellsInPlate: number, courant: number): string[] {
  const layout = { length: LENGTH, width: WIDTH, bowlAt: BOWL_AT, plateAt: PLATE_AT, window: WINDOW };
  const scene = { ...SCENE, ...layout, axis: { start: AXIS.from, count: AXIS.count } };
  return [JSON.stringify(scene), String(SCENE.plate.thickness / cellsInPlate), String(courant)];
}

/** Each peer has the coarsest grid at which it is within 1%, and its longest stable step. */
export const skullRace: JobRace = {
  peers: [
    ['CUDA stencil', peerArguments(18, 0.449)],
    ['k-space', peerArguments(19, 0.392)],
  ],
  check: (amplitudes, folder) => checkBeam(amplitudes, folder, 1),
  gridOf: (folder) => beamOf(folder).shape.join(' × '),
};

/** Without a spacing in mm, the grid and the order are left to Spikewave. `limit` is in percent of the peak. */
export function skull(limit: number, spacing?: number): BenchJob {
  const { frequency, amplitude, radius, diameter, water } = SCENE;
  const { thickness, ...bone } = SCENE.plate;
  return {
    title: `A bowl at 500 kHz through 6.5 mm of bone, ${spacing ? `at ${spacing} mm and order 8` : 'with the grid left out'}`,
    experiment: {
      model: 'wave',
      order: spacing && 8,
      grid: { size: [LENGTH, WIDTH, WIDTH], spacing: spacing && `${spacing} mm` },
      medium: {
        ...water,
        referenceFrequency: frequency,
        regions: { bone: { shape: 'box', min: [PLATE_AT, 0, 0], max: [PLATE_AT + thickness, WIDTH, WIDTH], ...bone } },
      },
      sources: {
        bowl: {
          kind: 'bowl',
          position: onAxis(BOWL_AT),
          focus: onAxis(BOWL_AT + radius),
          diameter,
          signal: { kind: 'sine', frequency, amplitude },
        },
      },
      probes: { axis: { kind: 'line', from: onAxis(AXIS.from), to: onAxis(LENGTH), count: AXIS.count } },
      fields: { beam: { kind: 'peak' } },
      record: { window: WINDOW },
      duration: WINDOW[1],
    },
    check: (_, folder) => checkBeam(fittedAmplitudes(lastRows(folder)), folder, limit),
  };
}
