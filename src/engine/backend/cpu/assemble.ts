/**
 * Assembles WebAssembly text into a module. The assembler takes longer to load than a small run takes to solve, so its
 * output is cached.
 */
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type loadWabt from 'wabt';
import { cacheFolder } from '../../system/paths';

const DIGEST_BYTES = 32;

let assembler: ReturnType<typeof loadWabt> | undefined;

const digest = (text: string, binary: Uint8Array = new Uint8Array()): Buffer =>
  createHash('sha256').update(text).update(binary).digest();

/**
 * A text maps to one of 256 files, so the cache needs no pruning. A file holds a digest of text and binary, then the
 * binary.
 */
const fileFor = (text: string): string => join(cacheFolder(), 'kernels', digest(text).toString('hex', 0, 1));

/** Returns nothing if the file is missing, is half written, or belongs to another text. */
function readCached(file: string, text: string): Uint8Array | undefined {
  try {
    const bytes = readFileSync(file);
    const binary = bytes.subarray(DIGEST_BYTES);
    return digest(text, binary).equals(bytes.subarray(0, DIGEST_BYTES)) ? binary : undefined;
  } catch {
    return undefined;
  }
}

async function translate(file: string, text: string): Promise<Uint8Array> {
  assembler ??= import('wabt').then(({ default: load }) => load());
  const parsed = (await assembler).parseWat('kernel.wat', text, { simd: true, threads: true });
  const binary = Uint8Array.from(parsed.toBinary({}).buffer);
  parsed.destroy();
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, Buffer.concat([digest(text, binary), binary]));
  } catch {
    // A cache that cannot be written only means assembling again next time.
  }
  return binary;
}

export async function assemble(text: string): Promise<WebAssembly.Module> {
  const file = fileFor(text);
  return new WebAssembly.Module(Uint8Array.from(readCached(file, text) ?? (await translate(file, text))));
}
