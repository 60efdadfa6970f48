/** Volumes in NIfTI files, with the affine map that places them in a scanner's coordinates. */
import { gunzipSync } from 'fflate';
import { NIFTI1, readHeader } from 'nifti-reader-js';
import { product } from '../../product';
import { NUMBER_TYPES, numbersFromBytes } from '../binary/numbers';
import { formatShape, toCOrder, type StoredArray } from '../binary/shape';
import { FileError } from '../error';
import { checkSize, LIMITS } from '../limits';

const TYPES: Record<number, keyof typeof NUMBER_TYPES | undefined> = {
  2: 'uint8',
  4: 'int16',
  8: 'int32',
  16: 'float32',
  64: 'float64',
  256: 'int8',
  512: 'uint16',
  768: 'uint32',
  1024: 'int64',
  1280: 'uint64',
};
/** The metres in each unit of length. A file that states none is in millimetres. */
const METRES = [1e-3, 1, 1e-3, 1e-6];
/** The longer of the two versions' headers. The extensions after it are not needed. */
const HEADER_BYTES = 540;
/** NIfTI-1 counts in 16 bits. */
export const LONGEST_NIFTI_AXIS = 32_767;

function unpacked(bytes: Uint8Array): Uint8Array {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    // The last four bytes state the unpacked size, and no more than that is made.
    checkSize(new DataView(bytes.buffer, bytes.byteOffset).getUint32(bytes.length - 4, true), LIMITS.array);
    return gunzipSync(bytes);
  } catch {
    throw new FileError('It is cut short, or unpacks to more than 2 GB. Copy it again, or crop the scan.');
  }
}

function headerOf(bytes: Uint8Array): ReturnType<typeof readHeader> {
  const start = new Uint8Array(bytes.subarray(0, HEADER_BYTES));
  // Only the first version has the flag of its extensions here.
  if (start[345] === '+'.charCodeAt(0)) start[348] = 0;
  try {
    return readHeader(start.buffer);
  } catch {
    throw new FileError('It is not a NIfTI volume in one file. Save it as .nii, or unpack it if it is something else.');
  }
}

function read(packed: Uint8Array): StoredArray {
  const bytes = unpacked(packed);
  const header = headerOf(bytes);
  const lengths = header.dims.slice(1, 1 + header.dims[0]);
  if (product(lengths.slice(3)) !== 1 || lengths.some((length) => length < 1))
    throw new FileError(`It has shape ${formatShape(lengths)}, which is not one volume. Save one alone.`);
  const type = TYPES[header.datatypeCode];
  if (!type) throw new FileError('Its voxels are not real numbers. Save them as integers or floats.');
  const shape = [0, 1, 2].map((axis) => lengths.at(axis) ?? 1);
  const end = header.vox_offset + product(shape) * NUMBER_TYPES[type].size;
  if (!(header.vox_offset >= 348 && end <= bytes.length))
    throw new FileError('It ends before its last voxel. Copy or save it again.');

  const stored = numbersFromBytes(bytes.subarray(header.vox_offset, end), NUMBER_TYPES[type], !header.littleEndian);
  const { scl_slope: slope, scl_inter: intercept } = header;
  const isScaled = Number.isFinite(slope) && slope !== 0 && (slope !== 1 || intercept !== 0);
  const values = isScaled ? new Float64Array(stored).map((value) => slope * value + intercept) : stored;
  const metres = METRES[header.xyzt_units & 3];
  const affine = header.affine.slice(0, 3).map((row) => row.map((entry) => entry * metres));
  return { shape, type, values: toCOrder(values, shape), affine };
}

/** Volumes on a lattice along the scanner's axes, in metres and seconds. */
interface NiftiLattice {
  counts: number[];
  corner: number[];
  spacing: number;
  series?: { count: number; interval: number };
}

/** Gives the header for values with z fastest. NIfTI has its first axis fastest, so the affine maps that to z. */
function writeHeader({ counts, corner, spacing, series }: NiftiLattice, precision: 'f32' | 'f64'): Uint8Array {
  const mm = 1e3 * spacing;
  const header = Object.assign(new NIFTI1(), {
    littleEndian: true,
    magic: 'n+1',
    vox_offset: 352,
    dims: [series ? 4 : 3, ...counts.toReversed(), series?.count ?? 1, 1, 1, 1],
    pixDims: [1, mm, mm, mm, series?.interval ?? 1, 1, 1, 1],
    xyzt_units: NIFTI1.UNITS_MM | NIFTI1.UNITS_SEC,
    datatypeCode: precision === 'f32' ? NIFTI1.TYPE_FLOAT32 : NIFTI1.TYPE_FLOAT64,
    numBitsPerVoxel: precision === 'f32' ? 32 : 64,
    sform_code: NIFTI1.XFORM_SCANNER_ANAT,
    affine: corner.map((start, axis) => [0, 0, 0, 1e3 * start].with(2 - axis, mm)),
  });
  return new Uint8Array(header.toArrayBuffer());
}

export const NIFTI = { extensions: ['nii'], sharedExtensions: ['gz'], limit: LIMITS.array, read, writeHeader };
