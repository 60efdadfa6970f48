#!/usr/bin/env node
import { existsSync } from 'node:fs';

const program = new URL('../out/node/cli.js', import.meta.url);
if (existsSync(program)) {
  await import(program.href);
} else {
  console.error('Spikewave is not built yet. Run "npm install" and "npm run build", or just "npm start".');
  process.exitCode = 1;
}
