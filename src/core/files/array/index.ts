/** An array of numbers from a file of any supported format. */
import { plural } from '../../format';
import { BINARY_FORMATS, binaryFormatOf } from '../binary';
import { indexAt, formatShape, toCOrder, type ShapedArray, type StoredArray } from '../binary/shape';
import { FileError } from '../error';
import { extensionOf, isNamedAs } from '../format';
import { checkSize, LIMITS } from '../limits';
import { refuseUnsupported } from '../unsupported';
import type { ArrayFormat, ArrayLayout } from './layout';
import { NIFTI } from './nifti';
import { NPZ } from './npz';
import { RAW } from './raw';
import { SEGY } from './segy';
import { TEXT_TABLE } from './text';

/** These state their own shape and type, but only their names tell them. */
const NAMED_FORMATS: ArrayFormat[] = [NIFTI, NPZ, SEGY];

export const statesItsShape = (name: string): boolean => NAMED_FORMATS.some((format) => isNamedAs(format, name));

export const ARRAY_FORMATS: ArrayFormat[] = [...BINARY_FORMATS, ...NAMED_FORMATS, TEXT_TABLE, RAW];

/** An array in C order. `values` may share the memory of the bytes that it was read from. */
export interface DataArray {
  shape: number[];
  values: ArrayLike<number>;
  least: number;
  most: number;
  affine?: StoredArray['affine'];
}

/** The first bytes of a file decide its format, and failing those its name. */
function formatOf(name: string, bytes: Uint8Array, { type, fastest, dataset }: ArrayLayout): ArrayFormat {
  const binary = binaryFormatOf(bytes) ?? NAMED_FORMATS.find((format) => isNamedAs(format, name));
  if (dataset !== undefined && binary !== NPZ) throw new FileError('It holds one array. Remove "dataset".');
  if (binary && fastest) {
    throw new FileError(
      `A .${binary.extensions[0]} file says itself how its values are ordered. Remove "fastest": it is for raw and text files.`,
    );
  }
  if (binary) return binary;
  // Raw numbers may happen to start like another format, so a given "type" leaves only the name to judge by.
  refuseUnsupported(name, type ? new Uint8Array() : bytes);
  if (BINARY_FORMATS.some((format) => isNamedAs(format, name))) {
    throw new FileError(
      `The file's name ends in .${extensionOf(name)}, but it does not start as such files do. Save it again, or correct the name.`,
    );
  }
  return ARRAY_FORMATS.find((format) => isNamedAs(format, name)) ?? RAW;
}

function rangeOf({ shape, values }: ShapedArray): { least: number; most: number } {
  let least = Infinity;
  let most = -Infinity;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (!Number.isFinite(value)) {
      const what = Number.isNaN(value) ? 'NaN' : 'infinite';
      throw new FileError(`The value at index ${formatShape(indexAt(i, shape))} is ${what}. Replace it with a number.`);
    }
    if (value < least) least = value;
    if (value > most) most = value;
  }
  return { least, most };
}

/** Only raw files take their shape from the grid. Whether the others fit it is for the caller to check. */
export function readArray(
  name: string,
  bytes: Uint8Array,
  layout: ArrayLayout,
  gridShape: number[],
  isMask = false,
): DataArray {
  checkSize(bytes.length, LIMITS.array);
  const {
    shape,
    values: stored,
    type,
    affine,
  } = formatOf(name, bytes, layout).read(bytes, { layout, gridShape, isMask });
  if (layout.type && type && layout.type !== type) {
    throw new FileError(`The file holds ${type}, but "type" says ${layout.type}. Remove "type": it is for raw files.`);
  }
  if (layout.shape && formatShape(layout.shape) !== formatShape(shape)) {
    throw new FileError(
      `The file has shape ${formatShape(shape)} (${plural(stored.length, 'value')}), but "shape" says ${formatShape(layout.shape)}. Remove "shape", or correct it.`,
    );
  }
  const last = 'xyz'.charAt(shape.length - 1);
  if (layout.fastest && layout.fastest !== 'x' && layout.fastest !== last)
    throw new FileError(`"fastest" is "${layout.fastest}", but only x or the last axis can be, and that is ${last}.`);
  const values = layout.fastest === 'x' ? toCOrder(stored, shape) : stored;
  return { shape, values, ...rangeOf({ shape, values }), ...(affine && { affine }) };
}
