import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { MAX_FILE_BYTES } from '../../../core/experiment/source';
import { decodeText } from '../../../core/files/text';
import { messageOf, refuse } from '../../../core/problem';
import { READ_CAUSES } from './disk';
import { statPlain } from './plain-file';

/** The paths of pipes that a shell hands over, as in `spikewave examples NAME | spikewave check /dev/stdin`. */
const INHERITED = /^\/(?:dev\/stdin|(?:dev|proc\/self)\/fd\/\d+)$/;

/** Reads no further than the limit, so that a huge or endless file is refused at once. */
export async function readExperimentFile(path: string): Promise<string> {
  try {
    if (!INHERITED.test(path)) statPlain(path);
    const bytes = await buffer(createReadStream(path, { end: MAX_FILE_BYTES }));
    if (bytes.length <= MAX_FILE_BYTES) return decodeText(bytes);
  } catch (error) {
    refuse('', READ_CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error));
  }
  return refuse('', `The file is too large for an experiment. The limit is ${MAX_FILE_BYTES / 1e6} MB.`);
}
