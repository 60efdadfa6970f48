import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';

/** Lists the packages in a bundle, for THIRD-PARTY-NOTICES.md. */
const license = { fileName: 'bundled.json' };

export default defineConfig({
  main: {
    // jsonc-parser's CommonJS build cannot be bundled, and fflate's build for Node declares a second `require`.
    resolve: { alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js', fflate: 'fflate/browser' } },
    // A packaged app has no node_modules.
    build: { license, externalizeDeps: false },
  },
  // A sandboxed preload script cannot be a module.
  preload: { build: { license, rolldownOptions: { output: { format: 'cjs', entryFileNames: '[name].cjs' } } } },
  renderer: { plugins: [react()], build: { license, minify: true, chunkSizeWarningLimit: 2000 } },
});
