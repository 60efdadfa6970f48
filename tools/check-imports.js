/** Holds the source to the layers of .dependency-cruiser.cjs, and to imports that run one way between folders. */
import { cruise } from 'dependency-cruiser';
import extractOptions from 'dependency-cruiser/config-utl/extract-depcruise-options';
import extractTsConfig from 'dependency-cruiser/config-utl/extract-ts-config';
import { folderCycles } from './folder-cycles.js';

const options = await extractOptions('./.dependency-cruiser.cjs');
const { output } = await cruise(['src'], options, options.enhancedResolveOptions, {
  tsConfig: extractTsConfig('tsconfig.base.json'),
});
const { modules, summary } = /** @type {import('dependency-cruiser').ICruiseResult} */ (output);

const imports = modules.flatMap(({ source, dependencies }) =>
  dependencies.map(({ resolved }) => /** @type {[string, string]} */ ([source, resolved])),
);
const faults = [
  ...summary.violations.map(({ rule, from, to }) => `${rule.name}: ${from} imports ${to}`),
  ...folderCycles(imports).map((cycle) => ['A cycle:', ...cycle.map((step) => step.join(' imports '))].join('\n  ')),
];
for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
else console.log(`The imports of ${modules.length} modules keep to their layers, and make no cycle.`);
