import type loadWabt from 'wabt';

let assembler: ReturnType<typeof loadWabt> | undefined;

/** From WebAssembly text to a module. The assembler is large, so it is loaded on first use. */
export async function assemble(text: string): Promise<WebAssembly.Module> {
  assembler ??= import('wabt').then(({ default: load }) => load());
  const parsed = (await assembler).parseWat('kernel.wat', text, { simd: true, threads: true });
  try {
    return new WebAssembly.Module(Uint8Array.from(parsed.toBinary({}).buffer));
  } finally {
    parsed.destroy();
  }
}
