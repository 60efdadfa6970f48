/** NumPy's .npz archives, which are zip files of .npy arrays. */
import { unzipSync, type UnzipFileFilter, type Unzipped } from 'fflate';
import { quote, suggest } from '../../problem';
import { NPY } from '../binary/npy';
import { FileError } from '../error';
import { checkSize, LIMITS } from '../limits';
import type { ArrayFormat } from './layout';

function unzip(bytes: Uint8Array, filter: UnzipFileFilter): Unzipped {
  try {
    return unzipSync(bytes, { filter });
  } catch {
    throw new FileError('It is not a whole .npz archive. Copy it again, or save it with numpy.savez.');
  }
}

export const NPZ: ArrayFormat = {
  extensions: ['npz'],
  limit: LIMITS.array,
  read(bytes, { layout }) {
    const sizes = new Map<string, number>();
    unzip(bytes, ({ name, originalSize }) => {
      if (name.endsWith('.npy')) sizes.set(name.slice(0, -'.npy'.length), originalSize);
      return false;
    });
    const names = [...sizes.keys()];
    if (names.length === 0) throw new FileError('It holds no array. Save it with numpy.savez.');
    if (layout.dataset === undefined && names.length > 1)
      throw new FileError(`It holds the arrays ${quote(names)}. Say which with "dataset".`);
    const { dataset = names[0] } = layout;
    const size = sizes.get(dataset);
    if (size === undefined) throw new FileError(`It has no array ${quote(dataset)}. ${suggest(dataset, names)}`);
    checkSize(size, LIMITS.array);
    return NPY.read(unzip(bytes, ({ name }) => name === `${dataset}.npy`)[`${dataset}.npy`]);
  },
};
