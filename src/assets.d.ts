declare module '*?raw' {
  const text: string;
  export default text;
}
declare module '*.css';

/** The part of Papa Parse that is used. Its published types would bring Node's into the core. */
declare module 'papaparse' {
  interface Result<Data> {
    data: Data;
    errors: unknown[];
    meta: { cursor: number };
  }
  const Papa: {
    parse(
      text: string,
      config: { delimiter: string; newline: string; step?: (row: Result<string[]>) => void },
    ): Result<string[][]>;
  };
  export default Papa;
}

declare module '@exodus/bytes/encoding-lite.js' {
  export const TextDecoder: new (label: string, options: { fatal: boolean }) => { decode(bytes: Uint8Array): string };
  export function legacyHookDecode(bytes: Uint8Array, unmarkedEncoding: string): string;
}
