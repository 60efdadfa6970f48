import { existsSync, statfsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { formatScaled } from '../../core/format';
import { messageOf, refuse } from '../../core/problem';

/** Recognises a full disk by the message, since an error that comes from a device's host has lost its code. */
export const isDiskFull = (error: unknown): boolean =>
  /\b(ENOSPC|EDQUOT|EFBIG)\b|system error -122\b/.test(messageOf(error));

/** Refuses results that would not fit on the disk of a folder. The folder need not exist yet. */
export function checkDisk(folder: string, needed: number, advice: string): void {
  let existing = resolve(folder);
  while (!existsSync(existing) && dirname(existing) !== existing) existing = dirname(existing);
  if (!existsSync(existing)) return;
  const { bavail, bsize } = statfsSync(existing);
  if (needed <= bavail * bsize) return;
  const [need, have] = [needed, bavail * bsize].map((bytes) => formatScaled(bytes, 'B'));
  refuse('', `The results need about ${need} of disk while they are written, and ${have} is free. ${advice}`);
}
