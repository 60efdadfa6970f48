import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { encodingOf, MAX_FILE_BYTES } from '../core/experiment/source';
import { messageOf, refuse } from '../core/problem';
import { READ_CAUSES } from './input-files';

const CAUSES: Record<string, string | undefined> = {
  ...READ_CAUSES,
  EISDIR: 'This is a folder. Name an experiment file.',
};

/** Reads no further than the limit, so that a huge or endless file is refused at once. */
export async function readExperimentFile(path: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: MAX_FILE_BYTES })).catch((error: unknown) =>
    refuse('', CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)),
  );
  if (bytes.length > MAX_FILE_BYTES)
    refuse('', `The file is too large for an experiment. The limit is ${MAX_FILE_BYTES / 1e6} MB.`);
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    return refuse('', 'The file is not UTF-8 text. Save it with the encoding UTF-8.');
  }
}
