/** What each folder of src may import from the project, besides itself. */
const LAYERS = {
  core: ['examples/[^/]+\\.(json|mod)'],
  engine: ['src/core/', 'kernels/', 'package\\.json$'],
  api: ['src/core/', 'src/engine/', 'package\\.json$'],
  main: ['src/core/', 'src/api/'],
  preload: ['src/core/'],
  renderer: ['src/core/'],
  cli: ['src/core/', 'src/api/', 'package\\.json$'],
};

/** Packages that use neither Node nor the DOM, and so may go wherever core goes. */
const PURE_PACKAGES = [
  '@rgrove/parse-xml',
  '@exodus/bytes',
  'fast-png',
  'fastest-levenshtein',
  'fflate',
  'fft.js',
  'jsonc-parser',
  'nifti-reader-js',
  'papaparse',
  'wavefile',
  'zod',
];

const folders = (...names) => `^src/(${names.join('|')})/`;
const packages = (...names) => `(^|/)node_modules/(${names.join('|')})/`;
const ANY_PACKAGE = '(^|/)node_modules/';

/** @type {import('dependency-cruiser').IConfiguration} */
module.exports = {
  forbidden: [
    ...Object.entries(LAYERS).map(([layer, allowed]) => ({
      name: `layer-${layer}`,
      from: { path: folders(layer) },
      to: {
        pathNot: [folders(layer), ANY_PACKAGE, ...allowed.map((path) => `^${path}`)],
        dependencyTypesNot: ['core'],
        couldNotResolve: false,
      },
    })),
    {
      name: 'outside-every-layer',
      from: { path: '^src/', pathNot: folders(...Object.keys(LAYERS)) },
      to: {},
    },
    {
      name: 'no-node',
      comment: 'These run in the sandbox, which has no Node.',
      from: { path: folders('core', 'preload', 'renderer') },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'no-electron',
      comment: 'Only main and preload know of Electron; the command line runs without it.',
      from: { path: '^src/', pathNot: folders('main', 'preload') },
      to: { path: [packages('electron'), '^electron(/|$)'] },
    },
    {
      name: 'dawn-only-in-engine',
      comment: "Dawn is a native module, which works only in the engine's plain Node processes.",
      from: { path: '^src/', pathNot: folders('engine') },
      to: { path: packages('webgpu') },
    },
    {
      name: 'core-only-pure-packages',
      from: { path: folders('core') },
      to: { path: ANY_PACKAGE, pathNot: packages(...PURE_PACKAGES) },
    },
    // Electron supplies electron/main and its like at run time.
    { name: 'unresolvable', from: {}, to: { couldNotResolve: true, pathNot: '^electron/(main|renderer|common)$' } },
  ].map((rule) => ({ severity: 'error', ...rule })),
  options: {
    doNotFollow: { path: 'node_modules' },
    // Types cross layers as much as values do.
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.base.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default', 'types'],
      mainFields: ['module', 'main', 'types'],
    },
  },
};
