import { dts } from 'rollup-plugin-dts';

/** The API's types as one file, without the members that are marked as internal. */
export default {
  input: 'src/api/index.ts',
  output: { file: 'out/types/api.d.ts' },
  external: /^node:/,
  plugins: [dts({ tsconfig: 'tsconfig.node.json', compilerOptions: { stripInternal: true } })],
};
