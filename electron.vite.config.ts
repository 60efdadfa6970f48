import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';

export default defineConfig({
  // jsonc-parser's CommonJS build cannot be bundled, and fflate's build for Node declares a second `require`.
  main: { resolve: { alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js', fflate: 'fflate/browser' } } },
  // A sandboxed preload script cannot be a module.
  preload: { build: { rolldownOptions: { output: { format: 'cjs', entryFileNames: '[name].cjs' } } } },
  renderer: { plugins: [react()], build: { minify: true, chunkSizeWarningLimit: 2000 } },
});
