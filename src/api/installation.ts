/** Where this program is, and what a process that hosts it needs to know of the system. */
import { fileURLToPath } from 'node:url';

export { ADDRESS_LIMIT } from '../engine/system/memory';
export { killWithParent } from '../engine/system/kill-with-parent';
export { appImageOf } from '../engine/system/paths';
export { treatAsSigterm } from '../engine/system/signals';

/** The folder with package.json. This file lies two below it, in the source and in every build. */
export const ROOT = fileURLToPath(new URL(/* @vite-ignore */ '../..', import.meta.url));
