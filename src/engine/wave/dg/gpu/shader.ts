/** The shader of a scheme. It serves every block, whose shape it reads from a buffer. */
import common from '../../../../../kernels/wave/dg/common.wgsl?raw';
import sparse from '../../../../../kernels/wave/dg/sparse.wgsl?raw';
import stage from '../../../../../kernels/wave/dg/stage.wgsl?raw';
import tables from '../../../../../kernels/wave/tables.wgsl?raw';
import { present } from '../../../../core/assert';
import { range } from '../../../../core/range';
import { lobattoNodesOf } from '../../../../core/wave/dg/element';
import type { BindingKind, GpuBackend, Program } from '../../../backend/gpu/backend';
import { Graph } from '../../../compiler/graph';
import { printWgsl, repeatLines, wgslName } from '../../../compiler/wgsl';
import { galerkinLibrary, ratesOf } from '../equations';
import type { DgArray, DgLayout } from '../layout';

const ENTRIES = ['innerStage', 'lastStage', 'inject', 'probe', 'clearSolids', 'hyperslab'] as const;
export type DgShader = Program<(typeof ENTRIES)[number]>;

const [READ, WRITE] = ['read-only-storage', 'storage'] as const;
const BINDINGS: BindingKind[] = ['record', 'uniform', READ, READ, WRITE, READ, WRITE, READ, READ, WRITE];
const EQUATIONS = ['advanced', 'stretchedRate', 'relaxedRate', 'memoryRate', 'nextPeak', 'nextMeanSquare'];
const GROUP_SIZE = 128;

/** The count of lines in an element, which each take an invocation, and the count of elements in a workgroup. */
export function groupOf({ degree, nodes }: DgLayout): { lines: number; elements: number } {
  const lines = nodes / (degree + 1);
  return { lines, elements: Math.floor(GROUP_SIZE / lines) };
}

function printConstants(layout: DgLayout): string {
  const { dims, degree, nodes, mediumNames, mapNames } = layout;
  const { lines, elements } = groupOf(layout);
  const placeOf = (name: string): string => `${Math.max(mediumNames.indexOf(name), 0)}u`;
  const constants = {
    DIMENSIONS: `${dims.length}u`,
    SIDE: `${degree + 1}u`,
    NODES: `${nodes}u`,
    LINES: `${lines}u`,
    ELEMENTS: `${elements}u`,
    NODE_PLACES: `array<f32, SIDE>(${lobattoNodesOf(degree).join(', ')})`,
    RELAXATIONS: `${layout.relaxations}u`,
    PEAK: mapNames.includes('peak'),
    RMS: mapNames.includes('rms'),
    ...Object.fromEntries(
      ['courant', 'slowness', 'impedance', 'strength0'].map((name) => [name.toUpperCase(), placeOf(name)]),
    ),
    LAYERS: `vec3u(${range(3)
      .map((axis) => placeOf(`scale${axis}`))
      .join(', ')})`,
  };
  return Object.entries(constants)
    .map(([name, value]) => `const ${name} = ${String(value)};`)
    .join('\n');
}

function printEquations(degree: number): string {
  const library = galerkinLibrary('wgsl', 'f32');
  const graph = new Graph(library);
  const functions = EQUATIONS.map((name) => {
    const parameters = present(library.get(name), name).parameters.map((parameter) => `${parameter}: f32`);
    const result = graph.callByName(name, (parameter) => graph.input(parameter, 'float'));
    return `fn ${name}(${parameters.join(', ')}) -> f32 {\n${printWgsl([result], String)}\n  return ${wgslName(result)};\n}`;
  });
  const { pressure, flow } = ratesOf(graph, degree, (name, node) =>
    graph.input(node === undefined ? name : `${name}[${node}]`, 'float'),
  );
  const rates = [pressure, flow].map((nodes) => `array(${nodes.map(wgslName).join(', ')})`);
  const body = printWgsl([...pressure, ...flow], (name) => `line.${name}`);
  return [...functions, `fn ratesOf(line: Line) -> Rates {\n${body}\n  return Rates(${rates.join(', ')});\n}`].join(
    '\n',
  );
}

export function shaderOf(backend: GpuBackend, layout: DgLayout): Promise<DgShader> {
  const constants = printConstants(layout);
  const print = (): string =>
    [constants, tables, common, printEquations(layout.degree), repeatLines(stage, layout.relaxations), sparse].join(
      '\n',
    );
  return backend.compile(`dg ${constants}`, print, BINDINGS, [...ENTRIES]);
}

/** Packs the `Shape` of kernels/wave/dg/common.wgsl. */
export function shapeOf(layout: DgLayout, members: number, mediumStep: number): Uint32Array<ArrayBuffer> {
  const { dims, values, medium, maps, parts, lengths } = layout;
  const vector = (axes: number[], member = 0, missing = 0): number[] => [
    ...range(3).map((i) => axes[i] ?? missing),
    member,
  ];
  const strides = ({ steps, origin }: DgArray, member: number): number[] => [...vector(steps, member), origin, 0, 0, 0];
  return Uint32Array.from([
    ...vector(
      dims.map(({ count }) => count),
      members,
      1,
    ),
    ...vector(dims.map(({ wraps }) => Number(wraps))),
    ...[0, 1].flatMap((end) => vector(dims.map(({ open }) => open[end]))),
    ...[...strides(values, lengths.level), ...strides(medium, mediumStep), ...strides(maps, lengths.maps)],
    ...range(3).flatMap((axis) => strides(parts[axis] ?? values, lengths.level)),
  ]);
}
