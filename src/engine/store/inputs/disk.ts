/** The files that an experiment names, on disk. */
import { realpathSync } from 'node:fs';
import { sep } from 'node:path';
import type { Inputs } from '../../../core/experiment/inputs';
import { FileError } from '../../../core/files/error';
import { extensionOf, isNamedAs } from '../../../core/files/format';
import { checkSize, LIMITS, type FileLimit } from '../../../core/files/limits';
import { Memo } from '../../../core/memo';
import { FORMATS } from '../../../core/models';
import { messageOf } from '../../../core/problem';
import { ownValue } from '../../../core/schema/fields';
import { readStart, statPlain } from './plain-file';

/** Where each file is, by the name that the experiment gives it. */
export type InputPaths = Record<string, string>;

export const READ_CAUSES: Record<string, string | undefined> = {
  ENOENT: 'There is no such file.',
  EACCES: 'There is no permission to read this file.',
};

const recent = new Memo<Uint8Array>(16);

const isDataFile = (path: string): boolean => FORMATS.some(({ extensions }) => extensions.includes(extensionOf(path)));
const hiddenIn = (path: string): string[] =>
  path.split(/[/\\]/).filter((part) => /^(?:\.(?!\.?$)|AppData$)/i.test(part));

/**
 * A run copies its inputs into results that may be sent back, and any bytes pass for raw numbers. So an experiment
 * cannot name the places where keys and settings are kept, by its own words or through a link.
 */
function checkNotPrivate(name: string, path: string): void {
  const real = realpathSync(path);
  const hidden = hiddenIn(name).length > 0 || hiddenIn(real).some((part) => !hiddenIn(path).includes(part));
  if ((hidden && !isDataFile(real)) || /^(?:\/private)?\/(?:etc|proc|sys)\//.test(real))
    throw new FileError(
      `${real} is a hidden or system file, which the results would hold a copy of. If it is data, copy it beside the experiment.`,
    );
}

function readWhole(name: string, path: string, limit: FileLimit): Uint8Array {
  // Windows signs in to a host as soon as a path names it.
  if (/^[/\\]{2}|^[/\\]\?\?[/\\]/.test(name))
    throw new FileError('It names another machine or a device. Copy the file beside the experiment.');
  const { size, mtimeMs, ctimeMs, ino } = statPlain(path);
  checkNotPrivate(name, path);
  checkSize(size, limit);
  checkSize(size, FORMATS.find((format) => isNamedAs(format, name))?.limit ?? LIMITS.array);
  // A copy may keep the size and the time of writing, but not the time of its last change of any kind.
  return recent.get([path, size, mtimeMs, ctimeMs, ino].join(' '), () => readStart(path, size));
}

/** Each file is read once, so an experiment sees one version of it. */
export function diskInputs(locate: (name: string) => string | undefined): Inputs {
  const known = new Map<string, Uint8Array>();
  return {
    read(name, limit = LIMITS.array) {
      const path = locate(name);
      if (path === undefined) throw new FileError('It was not opened with the experiment.');
      try {
        const bytes = known.get(name) ?? readWhole(name, path, limit);
        known.set(name, bytes);
        return bytes;
      } catch (error) {
        if (error instanceof FileError) throw error;
        const cause = READ_CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
        const advice = sep === '/' && name.includes('\\') ? ' Only Windows takes \\ between folders. Write /.' : '';
        throw new FileError(`${cause} It was looked for at ${path}.${advice}`);
      }
    },
  };
}

/** Each file's path or its contents, by the name that the experiment gives it. */
export type InputSources = Record<string, string | Uint8Array>;

/** `elsewhere` locates the files that `sources` does not name. */
export function inputsAt(sources: InputSources, elsewhere?: (name: string) => string): Inputs {
  const onDisk = diskInputs((name) => {
    const source = ownValue(sources, name);
    return typeof source === 'string' ? source : elsewhere?.(name);
  });
  return {
    read(name, limit = LIMITS.array) {
      const source = ownValue(sources, name);
      if (!(source instanceof Uint8Array)) return onDisk.read(name, limit);
      checkSize(source.length, limit);
      return source;
    },
  };
}
