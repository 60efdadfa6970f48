import { defineConfig } from 'vite';

const entries = ['cpu-host', 'cpu-helper', 'gpu-host', 'writer'].map(
  (name) => [name, `src/engine/entries/${name}.ts`] as const,
);

/** Everything that plain Node runs. All packages but Dawn's native one are bundled in. */
export default defineConfig({
  ssr: { noExternal: true, external: ['webgpu'] },
  environments: { ssr: { resolve: { mainFields: ['module', 'main'] } } },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'out/node',
    rolldownOptions: {
      input: { cli: 'src/cli/main.ts', ...Object.fromEntries(entries) },
      output: { entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
    },
  },
});
