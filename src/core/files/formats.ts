/** Tells formats apart, and names those that people are likely to try but that no reader takes. */
import { latin1 } from './binary';
import { FileError } from './error';

export type Format = 'npy' | 'png' | 'text' | 'raw';

export const NPY_MAGIC = '\x93NUMPY';
const PNG_MAGIC = '\x89PNG\r\n\x1a\n';

const AS_PNG = 'Save it as PNG.';
const AS_DATA = 'Save the numbers alone, as CSV or (for an array) with numpy.save.';

const FOREIGN: [kind: string, magics: string[], extensions: string[], remedy: string][] = [
  ['a JPEG image', ['\xff\xd8\xff\xe0', '\xff\xd8\xff\xe1', '\xff\xd8\xff\xdb'], ['jpg', 'jpeg'], AS_PNG],
  ['a GIF image', ['GIF87a', 'GIF89a'], ['gif'], AS_PNG],
  ['a TIFF image', ['II*\0', 'MM\0*'], ['tif', 'tiff'], AS_PNG],
  ['a BMP image', [], ['bmp'], AS_PNG],
  ['a WebP image', [], ['webp'], AS_PNG],
  ['an SVG drawing', [], ['svg'], AS_PNG],
  ['a NumPy .npz archive', [], ['npz'], 'Save the one array with numpy.save.'],
  ['a spreadsheet', ['\xd0\xcf\x11\xe0'], ['xls', 'xlsx', 'ods'], 'Save the sheet as CSV.'],
  ['a MATLAB .mat file', ['MATLAB 5', 'MATLAB 7'], ['mat'], AS_DATA],
  ['an HDF5 file', ['\x89HDF'], ['h5', 'hdf5'], AS_DATA],
  ['a medical image', ['NRRD0'], ['nii', 'nrrd', 'dcm', 'mha', 'mhd'], AS_DATA],
  ['a sound or media file', ['RIFF', 'fLaC', 'OggS'], ['wav', 'flac', 'mp3'], AS_DATA],
  ['a zip archive, as .npz and .xlsx files are', ['PK\x03\x04'], ['zip'], AS_DATA],
  ['compressed with gzip', ['\x1f\x8b\x08\x00', '\x1f\x8b\x08\x08'], ['gz'], 'Unpack it first.'],
];

export function formatByMagic(bytes: Uint8Array): 'npy' | 'png' | undefined {
  const start = latin1(bytes.subarray(0, 8));
  if (start.startsWith(NPY_MAGIC)) return 'npy';
  return start === PNG_MAGIC ? 'png' : undefined;
}

function refuseForeign(bytes: Uint8Array, extension = ''): void {
  const start = latin1(bytes.subarray(0, 8));
  const found =
    FOREIGN.find(([, , extensions]) => extensions.includes(extension)) ??
    FOREIGN.find(([, magics]) => magics.some((magic) => start.startsWith(magic)));
  if (found) throw new FileError(`The file is ${found[0]}, which cannot be read. ${found[3]}`);
}

const extensionOf = (name: string): string => /\.(\w+)$/.exec(name.toLowerCase())?.[1] ?? '';

/** For a `kind` of file that can only be text. */
export function refuseBinary(bytes: Uint8Array, kind: string, name = ''): void {
  const format = formatByMagic(bytes);
  if (format) throw new FileError(`The file is a .${format} file, but ${kind} is text. Save it as CSV.`);
  refuseForeign(bytes, extensionOf(name));
}

/** `saidRaw` is for raw numbers that happen to start like some other format. */
export function formatOf(name: string, bytes: Uint8Array, saidRaw: boolean): Format {
  const byMagic = formatByMagic(bytes);
  if (byMagic) return byMagic;
  const extension = extensionOf(name);
  refuseForeign(saidRaw ? new Uint8Array() : bytes, extension);
  if (extension === 'npy' || extension === 'png') {
    throw new FileError(
      `The file's name ends in .${extension}, but it does not start as such files do. Save it again, or correct the name.`,
    );
  }
  return ['csv', 'tsv', 'txt'].includes(extension) ? 'text' : 'raw';
}
