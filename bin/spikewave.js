#!/usr/bin/env node
import { existsSync } from 'node:fs';
import module from 'node:module';

// From Node 22 on, this spares each start the compiling.
/** @type {{ enableCompileCache?: () => unknown }} */ (module).enableCompileCache?.();

const program = new URL('../out/node/cli.js', import.meta.url);
if (existsSync(program)) {
  await import(program.href);
} else {
  console.error('Spikewave is not built yet. Run "npm install" and "npm run build", or just "npm start".');
  process.exitCode = 1;
}
