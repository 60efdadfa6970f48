import { defineConfig } from 'vite';

const WORKERS = ['cpu-host', 'cpu-helper', 'gpu-host', 'writer', 'printer', 'reader'];
const product = {
  cli: 'src/cli/start.ts',
  api: 'src/api/index.ts',
  ...Object.fromEntries(WORKERS.map((name) => [name, `src/engine/entries/${name}.ts`])),
};

/** Everything that plain Node runs. All packages but Dawn's native one are bundled in. */
export default defineConfig(({ mode }) => ({
  ssr: { noExternal: true, external: ['webgpu'] },
  // jsonc-parser's CommonJS build cannot be bundled.
  environments: { ssr: { resolve: { mainFields: ['module', 'main'] } } },
  build: {
    ssr: true,
    license: { fileName: 'bundled.json' },
    target: 'node20',
    outDir: mode === 'bench' ? 'out/bench' : 'out/node',
    rolldownOptions: {
      input: mode === 'bench' ? { main: 'bench/main.ts' } : product,
      output: {
        entryFileNames: '[name].js',
        chunkFileNames: '[name]-[hash].js',
        // Less to parse at each start. Names are kept for stack traces.
        minify: { compress: true, mangle: false, codegen: { removeWhitespace: false } },
        comments: false,
      },
    },
  },
}));
