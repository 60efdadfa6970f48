/** Power spectra by FFT. */
import FFT from 'fft.js';

/** The transform of each size, with its input and output arrays, which are costly to allocate for every probe. */
const plans = new Map<number, { transform: FFT; padded: Float64Array; parts: Float64Array }>();

/**
 * The FFT size for this many samples. Zero-padding to at least twice their number halves the gap between frequencies.
 */
export const spectrumSize = (samples: number): number => 2 ** Math.ceil(Math.log2(2 * Math.max(samples, 2)));

/** The power at the frequencies k / size of the sampling rate, up to a half, with the samples' mean taken out. */
export function powerSpectrum(samples: ArrayLike<number>, size: number): Float64Array {
  const plan = plans.get(size) ?? {
    transform: new FFT(size),
    padded: new Float64Array(size),
    parts: new Float64Array(2 * size),
  };
  plans.set(size, plan);
  const { transform, padded, parts } = plan;
  padded.fill(0, samples.length);
  let sum = 0;
  for (let i = 0; i < samples.length; i++) sum += samples[i];
  for (let i = 0; i < samples.length; i++) padded[i] = samples[i] - sum / samples.length;
  transform.realTransform(parts, padded);
  const power = new Float64Array(size / 2 + 1);
  for (let k = 0; k < power.length; k++) power[k] = parts[2 * k] * parts[2 * k] + parts[2 * k + 1] * parts[2 * k + 1];
  return power;
}

/**
 * The strongest frequency as a share of the sampling rate, refined by parabolic interpolation of the log power. Silence
 * gives NaN.
 */
export function dominantFrequency(power: Float64Array): number {
  let k = 0;
  for (let i = 1; i < power.length; i++) if (power[i] > power[k]) k = i;
  if (!(power[k] > 0)) return NaN;
  const [left, middle, right] = [power[k - 1], power[k], power[k + 1]].map(Math.log);
  const offset = (left - right) / (2 * (left - 2 * middle + right));
  return (k + (Number.isFinite(offset) ? offset : 0)) / (2 * (power.length - 1));
}
