/** A sound in a WAV file. */
import { WaveFile } from 'wavefile';
import { plural } from '../format';
import { FileError } from './error';
import { LIMITS, checkSize } from './limits';

export interface Sound {
  /** The samples in a second. */
  rate: number;
  /** Full scale is 1. */
  values: Float64Array;
}

/** `channel` counts from 1, and may be left out if there is only one. */
function readWav(bytes: Uint8Array, channel?: number | string): Sound {
  checkSize(bytes.length, LIMITS.sound);
  const file = new WaveFile();
  let isWhole;
  try {
    file.fromBuffer(bytes);
    const { chunkSize, samples } = file.data as { chunkSize: number; samples: Uint8Array };
    // A program that writes to a pipe states a length of 2 GB or more, since it cannot know the true one.
    isWhole = samples.length >= chunkSize || chunkSize > 2e9;
    file.toBitDepth('64');
  } catch {
    throw new FileError('It is not a WAV file that can be read. Save it again as PCM or as floats.');
  }
  if (!isWhole) throw new FileError('It ends before its last sample. Copy or save it again.');
  const { sampleRate: rate, numChannels: channels } = file.fmt as { sampleRate: number; numChannels: number };
  if (!(rate > 0)) throw new FileError('It states no sampling rate.');
  if (channel === undefined ? channels > 1 : typeof channel === 'string' || channel > channels)
    throw new FileError(`It has ${plural(channels, 'channel')}. Say which with "columns", as in {"value": 1}.`);
  const all = file.getSamples(true, Float64Array);
  const values = all.filter((_, i) => i % channels === Number(channel ?? 1) - 1);
  if (!values.every(Number.isFinite)) throw new FileError('Some of its samples are not finite numbers.');
  return { rate, values };
}

/** Writes one channel of 24-bit integers. */
function writeWav(rate: number, values: Float32Array): Uint8Array {
  const file = new WaveFile();
  file.fromScratch(
    1,
    rate,
    '24',
    Int32Array.from(values, (value) => Math.round(value * (2 ** 23 - 1))),
  );
  return file.toBuffer();
}

export const WAV = { extensions: ['wav'], limit: LIMITS.sound, read: readWav, write: writeWav };
