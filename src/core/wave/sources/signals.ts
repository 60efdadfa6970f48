/** What sources emit, as functions of time in float64. */
import { readInput } from '../../experiment/inputs';
import type { Scope } from '../../experiment/scope';
import { FileError } from '../../files/error';
import { isNamedAs } from '../../files/format';
import { readRecording, type RecordedSignal, type RecordingKeys } from '../../files/signal';
import { WAV } from '../../files/wav';
import { range } from '../../range';
import { dominantFrequency, powerSpectrum, spectrumSize } from '../../spectrum';
import { sameDimension, unitOf } from '../../units';
import type { SignalSettings } from '../schema/sources';
import { bellLines, linesOf, type SpectralLine } from './band';

export interface Signal {
  at: (time: number) => number;
  /** The centre frequency. */
  frequency: number;
  /** Little of the signal's energy lies above this frequency. */
  highest: number;
  lines: SpectralLine[];
  /** The further spectral lines that the signal's start and end make. */
  edges: SpectralLine[];
}

const MAX_ANALYSED = 2 ** 18;
const ENERGY_SHARE = 0.999;

const sine = (turns: number): number => Math.sin(2 * Math.PI * (turns - Math.round(turns)));
/** A smooth ramp from 0 to 1. A sine that it fades in over two or more whole periods injects no net volume. */
const fade = (share: number): number => (share >= 1 ? 1 : share - sine(share) / (2 * Math.PI));

const ENVELOPES = {
  hann: (share: number) => Math.sin(Math.PI * share) ** 2,
  gaussian: (share: number) => Math.exp(-18 * (share - 0.5) ** 2),
  rectangular: () => 1,
};

/** The standard deviation of a burst's amplitude spectrum, in units of one over its length. */
const BANDWIDTHS = { hann: 0.8, gaussian: 0.96, rectangular: 1.5 };

/** A line for each octave above a frequency, whose share is given for each multiple of it. */
const octavesOf = (frequency: number, share: (multiple: number) => number): SpectralLine[] =>
  range(10, 1).map((octave) => ({ frequency: frequency * 2 ** octave, share: share(2 ** octave) }));
/**
 * The share of one octave in the spectrum of a unit step. For a sine that begins at 0, the share falls with the
 * frequency.
 */
const JUMP = Math.LN2 / Math.PI;
/** The spectrum of a burst's onset, as the share of the octave at a multiple of its frequency. */
const ONSETS = {
  hann: (multiple: number, cycles: number) => 0.33 / (cycles ** 2 * multiple ** 3),
  gaussian: (multiple: number) => (ENVELOPES.gaussian(0) * JUMP) / multiple,
  rectangular: (multiple: number) => JUMP / multiple,
};

/** Cubic Hermite interpolation of samples, with the slope at each taken from its neighbours. */
function throughSamples(times: Float64Array, values: Float64Array): Signal['at'] {
  const last = times.length - 1;
  const slope = (i: number): number => {
    const a = Math.max(i - 1, 0);
    const b = Math.min(i + 1, last);
    return (values[b] - values[a]) / (times[b] - times[a]);
  };
  return (time) => {
    if (time < times[0] || time > times[last]) return 0;
    let i = 0;
    let next = last;
    while (next - i > 1) {
      const middle = (i + next) >> 1;
      if (times[middle] <= time) i = middle;
      else next = middle;
    }
    const width = times[next] - times[i];
    const rise = values[next] - values[i];
    const u = (time - times[i]) / width;
    return (
      values[i] + u * rise + u * (1 - u) * ((1 - u) * (width * slope(i) - rise) - u * (width * slope(next) - rise))
    );
  };
}

/** A line for each quarter of an octave of a power spectrum, whose entries lie `gap` apart. */
function measuredLines(power: Float64Array, gap: number): SpectralLine[] {
  const amplitudes = new Map<number, number>();
  power.forEach((part, k) => {
    const frequency = gap * 2 ** (Math.round(4 * Math.log2(k)) / 4);
    if (k > 0 && part > 0) amplitudes.set(frequency, (amplitudes.get(frequency) ?? 0) + Math.sqrt(part));
  });
  const lines = linesOf([...amplitudes.keys()], (frequency) => amplitudes.get(frequency) ?? 0);
  return lines.filter(({ share }) => share > 1e-3);
}

function soundIn(bytes: Uint8Array, { columns, unit }: RecordingKeys): RecordedSignal {
  const { rate, values } = WAV.read(bytes, columns?.value);
  if (values.length < 2) throw new FileError('It has fewer than 2 samples.');
  if (unit !== undefined) throw new FileError('Its full scale is 1. Remove "unit", and give "amplitude".');
  return { times: values.map((_, i) => i / rate), values };
}

function recorded(bytes: Uint8Array, interval: number | undefined, keys: RecordingKeys & { file: string }): Signal {
  const recording = isNamedAs(WAV, keys.file) ? soundIn(bytes, keys) : readRecording(bytes, keys);
  if (recording.times && interval) throw new FileError('It has its own times. Remove "interval".');
  const unit = unitOf(recording.unit ?? '');
  // A column in kPa is brought to Pa. One in any other unit, such as a hydrophone's mV, is taken as it stands.
  const scale = ['Pa', 'Pa*m', 'Pa/m'].some((kind) => sameDimension(unitOf(kind), unit)) ? 10 ** unit.power : 1;
  const values = recording.values.map((value) => value * scale);
  const times = interval ? values.map((_, i) => i * interval) : recording.times;
  if (!times) throw new FileError('It has no column of times. Add one, name it in "columns", or give "interval".');

  const at = throughSamples(times, values);
  const count = Math.min(times.length, MAX_ANALYSED);
  const step = (times[times.length - 1] - times[0]) / (count - 1);
  const size = spectrumSize(count);
  const power = powerSpectrum(
    new Float64Array(count).map((_, i) => at(times[0] + i * step)),
    size,
  );
  const energy = power.reduce((sum, part) => sum + part, Number.MIN_VALUE);
  let left = ENERGY_SHARE * energy;
  const top = power.findIndex((part) => (left -= part) <= 0);
  return {
    at,
    frequency: (dominantFrequency(power) || 1 / size) / step,
    highest: top / size / step,
    lines: measuredLines(power.subarray(0, top + 1), 1 / size / step),
    // The spectrum above `top` may be noise, so its parts are added in energy.
    edges: octavesOf(top / size / step / Math.SQRT2, (multiple) =>
      Math.sqrt(
        power.subarray((top * multiple) / 2 + 1, top * multiple + 1).reduce((sum, part) => sum + part, 0) / energy,
      ),
    ),
  };
}

function unitSignal(scope: Scope, point: number, signal: SignalSettings): Signal {
  const value = scope.at(point);
  if (signal.kind === 'file') {
    const interval = signal.interval && value(signal.interval);
    const path = signal.amplitude.path.replace(/\w+$/, 'file');
    const manner = JSON.stringify(['signal', interval, signal.columns, signal.unit]);
    return readInput(scope.experiment.inputs, signal.file, path, manner, (bytes) => recorded(bytes, interval, signal));
  }
  if (signal.kind === 'chirp') {
    const [from, to, length] = [signal.from, signal.to, signal.length].map(value);
    const at = (t: number): number =>
      t <= 0 || t >= length
        ? 0
        : fade((10 * Math.min(t, length - t)) / length) * sine(t * (from + ((to - from) * t) / (2 * length)));
    // Each frequency of a chirp sounds alone for a while, so the highest, which a grid resolves worst, gets the largest
    // share.
    const highest = Math.max(from, to);
    const lowest = Math.min(from, to);
    const lines = range(9).map((i) => ({ frequency: highest * (lowest / highest) ** (i / 8), share: i ? 0.05 : 0.6 }));
    return { at, frequency: (from + to) / 2, highest, lines, edges: [] };
  }
  const frequency = value(signal.frequency);
  switch (signal.kind) {
    case 'ricker': {
      const at = (t: number): number => {
        const u = (Math.PI * frequency * t) ** 2;
        return u > 50 ? 0 : (1 - 2 * u) * Math.exp(-u);
      };
      const spectrum = (f: number): number => f * f * Math.exp(-((f / frequency) ** 2));
      return {
        at,
        frequency,
        highest: 2.5 * frequency,
        lines: linesOf(range(13, frequency / 8, frequency / 4), spectrum),
        edges: [],
      };
    }
    case 'burst': {
      const cycles = value(signal.cycles);
      const envelope = ENVELOPES[signal.envelope];
      const at = (t: number): number =>
        t <= 0 || t * frequency >= cycles ? 0 : envelope((t * frequency) / cycles) * sine(t * frequency);
      return {
        at,
        frequency,
        highest: frequency * (1 + 1.5 / cycles),
        lines: bellLines(frequency, (frequency * BANDWIDTHS[signal.envelope]) / cycles),
        edges: octavesOf(frequency, (multiple) => ONSETS[signal.envelope](multiple, cycles)),
      };
    }
    case 'sine': {
      const phase = value(signal.phase) / 360;
      const ramp = value(signal.ramp);
      const at = (t: number): number =>
        t < 0 ? 0 : (ramp > 0 ? fade((t * frequency) / ramp) : 1) * sine(t * frequency + phase);
      // Two weak lines beside the frequency make the fit of the attenuation follow its slope too.
      const lines = [0.8, 1, 1.25].map((ratio) => ({ frequency: ratio * frequency, share: ratio === 1 ? 1 : 0.002 }));
      // The sine's front disperses as the lines beside it would. A shorter ramp makes a sharper front.
      const front = [0.8, 1.25].map((ratio) => ({ frequency: ratio * frequency, share: 0.3 }));
      const onset = (multiple: number): number =>
        (JUMP * Math.hypot(sine(phase), 1 / multiple)) / (1 + (multiple * ramp) ** 4);
      return { at, frequency, highest: frequency, lines, edges: [...front, ...octavesOf(frequency, onset)] };
    }
  }
}

export function signalOf(scope: Scope, point: number, signal: SignalSettings): Signal {
  const value = scope.at(point);
  const { at, ...band } = unitSignal(scope, point, signal);
  const amplitude = value(signal.amplitude);
  const delay = signal.delay ? value(signal.delay) : 1.5 / band.frequency;
  return { at: (time) => amplitude * at(time - delay), ...band };
}
