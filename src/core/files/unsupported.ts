/** Formats that people are likely to try but that no reader takes, each with the advice that its error gives. */
import { leadingText } from './binary/numbers';
import { FileError } from './error';
import { extensionOf } from './format';

const AS_PNG = 'Save it as PNG.';
const AS_DATA = 'Save the numbers alone, as CSV or (for an array) with numpy.save.';

const UNSUPPORTED: [kind: string, magics: string[], extensions: string[], remedy: string][] = [
  ['a JPEG image', ['\xff\xd8\xff\xe0', '\xff\xd8\xff\xe1', '\xff\xd8\xff\xdb'], ['jpg', 'jpeg'], AS_PNG],
  ['a GIF image', ['GIF87a', 'GIF89a'], ['gif'], AS_PNG],
  ['a TIFF image', ['II*\0', 'MM\0*'], ['tif', 'tiff'], AS_PNG],
  ['a BMP image', [], ['bmp'], AS_PNG],
  ['a WebP image', [], ['webp'], AS_PNG],
  ['an SVG drawing', [], ['svg'], AS_PNG],
  ['a NumPy .npz archive', [], ['npz'], 'Only a medium or a mask may be one. Save the one array with numpy.save.'],
  ['a spreadsheet', ['\xd0\xcf\x11\xe0'], ['xls', 'xlsx', 'ods'], 'Save the sheet as CSV.'],
  ['a MATLAB .mat file', ['MATLAB 5', 'MATLAB 7'], ['mat'], AS_DATA],
  ['an HDF5 file', ['\x89HDF'], ['h5', 'hdf5'], AS_DATA],
  [
    'a medical image',
    ['NRRD0'],
    ['nii', 'nrrd', 'dcm', 'mha', 'mhd'],
    'A medium or a mask may be a NIfTI file, which ends in .nii or .nii.gz.',
  ],
  [
    'a sound or media file',
    ['RIFF', 'fLaC', 'OggS'],
    ['wav', 'flac', 'mp3'],
    'A signal may be a file that ends in .wav.',
  ],
  ['a zip archive, as .npz and .xlsx files are', ['PK\x03\x04'], ['zip'], AS_DATA],
  ['compressed with gzip', ['\x1f\x8b\x08\x00', '\x1f\x8b\x08\x08'], ['gz'], 'Unpack it first.'],
];

/** Refuses a file whose name or first bytes show it to be of such a format. */
export function refuseUnsupported(name: string, bytes: Uint8Array): void {
  const start = leadingText(bytes);
  const found =
    UNSUPPORTED.find(([, , extensions]) => extensions.includes(extensionOf(name))) ??
    UNSUPPORTED.find(([, magics]) => magics.some((magic) => start.startsWith(magic)));
  if (found) throw new FileError(`The file is ${found[0]}, which cannot be read. ${found[3]}`);
}
