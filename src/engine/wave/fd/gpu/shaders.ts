/** Prints the WGSL that every finite-difference kernel is built on: a layout's constants, and the equations. */
import cellSource from '../../../../../kernels/wave/fd/cell.wgsl?raw';
import commonSource from '../../../../../kernels/wave/fd/common.wgsl?raw';
import sparseSource from '../../../../../kernels/wave/fd/sparse.wgsl?raw';
import tablesSource from '../../../../../kernels/wave/tables.wgsl?raw';
import { range } from '../../../../core/range';
import { VECTOR } from '../../../../core/wave/math/floats';
import type { FieldRole, SchemeField } from '../../../../core/wave/scheme/fields';
import type { Scheme } from '../../../../core/wave/scheme/scheme';
import type { BindingKind } from '../../../backend/gpu/backend';
import type { Node } from '../../../compiler/graph';
import { fillTemplate } from '../../../compiler/wat';
import { printFusedWgsl, repeatLines, wgslName } from '../../../compiler/wgsl';
import { Equations } from '../equations';
import { fieldsIn, LAYER_STATE, layerCells, type FdLayout } from '../layout';
import { addLaplacian, faceFluxes } from '../link-sums';

/**
 * The bindings are the step's record, the pressure, the next pressure, the state, the medium, the tables, the signals
 * and the samples.
 */
export const BINDINGS: BindingKind[] = [
  'record',
  'read-only-storage',
  'storage',
  'storage',
  'read-only-storage',
  'read-only-storage',
  'read-only-storage',
  'storage',
];

type Constant = number | boolean | number[] | string;

export function literal(value: Constant): string {
  if (Array.isArray(value)) return `vec${value.length}u(${value.join(', ')})`;
  return typeof value === 'number' ? `${value}u` : String(value);
}

/** Offsets along an axis, from the furthest before a cell to the furthest after it. */
export const offsetsOf = ({ order }: Scheme): number[] => range(order + 1, -order / 2);

/** The block's extents, with rows counted in vectors. */
export const extentOf = ({ dims }: FdLayout): number[] =>
  dims.map(({ extent }, dim) => (dim === 2 ? extent / VECTOR : extent));

const inVectors = (steps: number[]): number[] => [steps[0] / VECTOR, steps[1] / VECTOR, 1];

function slabOf({ dims, arrays }: FdLayout, dim: number): string {
  if (layerCells(dims[dim]) === 0) return 'Slab()';
  const origins = (suffix: string): number[] =>
    LAYER_STATE.map((name) => arrays[`${name}${suffix}${dim}`].origin / VECTOR);
  const open = dims[dim].open.map((cell) => (dim === 2 ? cell / VECTOR : cell));
  return `Slab(true, ${[open, inVectors(arrays[`low${dim}`].steps), origins(''), origins('Absorption')].map(literal).join(', ')})`;
}

/** Prints the constants of a layout, and some more. */
export function printLayout(layout: FdLayout, more: Record<string, Constant>): string {
  const { scheme, dims, outer, arrays, lengths } = layout;
  const vectorOf = (name: string): number => (name in arrays ? arrays[name].start / VECTOR : 0);
  const constants: Record<string, Constant> = {
    ORDER: scheme.order,
    DENSITY: scheme.density,
    HOMOGENEOUS: 'homogeneous' in arrays,
    PLANES: dims[0].axis !== undefined,
    ROWS: dims[1].axis !== undefined,
    EXTENT: extentOf(layout),
    OUTER_CELLS: dims[outer].count,
    ORIGIN: arrays.pressure.origin,
    VECTOR_STEPS: inVectors(arrays.pressure.steps),
    PRESSURE_LENGTH: lengths.pressure,
    STATE_LENGTH: lengths.state,
    HOMOGENEOUS_VECTOR: vectorOf('homogeneous'),
    LAG_VECTOR: vectorOf('lag'),
    DENSITY_VECTORS: dims.map(({ index }) => vectorOf(`density${String(index)}`)),
    STRENGTH_VECTOR: vectorOf('strength0'),
    NONLINEAR: scheme.nonlinear,
    NONLINEARITY: VECTOR * vectorOf('nonlinearity'),
    MEMORIES: VECTOR * vectorOf('memory0'),
    ...more,
  };
  return Object.entries(constants)
    .map(([name, value]) => `const ${name} = ${literal(value)};`)
    .join('\n');
}

export const printCommon = (layout: FdLayout, more: Record<string, Constant>): string =>
  [printLayout(layout, more), tablesSource, commonSource].join('\n');

function printEquations(layout: FdLayout): Record<string, string> {
  const { scheme } = layout;
  const equations = new Equations('wgsl', 'f32', scheme);
  const { graph } = equations;
  const input = (code: string): Node => graph.input(code, 'float');
  const placeOf = (name: string): string => {
    if (name === 'stepFraction' || name === 'weight') return name;
    return `${[...LAYER_STATE, 'lag'].some((own) => name.startsWith(own)) ? '(*layer)' : '(*cell)'}.${name}`;
  };
  const given = (name: string): Node => input(placeOf(name));
  const near = {
    pressure: (offset: number) => input(`pressure[${offset + scheme.order / 2}]`),
    density: (offset: number) => input(`density[${offset + scheme.order / 2}]`),
  };
  const assign = (values: Record<string, Node>): string =>
    [
      printFusedWgsl(Object.values(values), (code) => code),
      ...Object.entries(values).map(([name, value]) => `  ${placeOf(name)} = ${wgslName(value)};`),
    ].join('\n');

  const added = (name: string, value: Node): Node =>
    layout.outer === 2 ? value : graph.call('add', given(name), value);
  const radius = scheme.order / 2;
  const isChained = scheme.density && radius > 1 && layout.dims.every(({ axis }) => axis);
  const faces = isChained ? faceFluxes(equations, near, radius) : equations.faceFluxes(near);
  const laplacian = isChained
    ? addLaplacian(equations, near, radius, given('laplacian'))
    : added('laplacian', equations.laplacian(near));
  const { change, state } = equations.absorb(near, given, faces);
  const layered = layout.dims.some((dim) => layerCells(dim) > 0);
  return {
    laplacian: assign({ laplacian }),
    stepStiffness: assign({ stepStiffness: equations.stepStiffness(given) }),
    absorb: assign({ ...state, absorbed: added('absorbed', change) }),
    finish: assign(equations.finish(given, given('laplacian'), layered ? given('absorbed') : undefined)),
  };
}

/** The part of a cell that kernels/wave/fd/cell.wgsl loads and stores a field with. The stiffness is loaded apart. */
function partOf({ kind, role }: SchemeField): string | undefined {
  if (kind === 'stiffness') return undefined;
  if (role === 'map' || kind === 'bend' || kind === 'turn') return 'Maps';
  return kind === 'memory' || kind === 'strength' || kind === 'decay' ? 'Loss' : 'Motion';
}

/**
 * Prints a cell's declarations, loads, stores and injections for the scheme's fields. Each kernel reads the pressure
 * and the densities itself.
 */
function printFields(layout: FdLayout, stored: string): Record<string, string> {
  const placeOf = ({ name, role }: SchemeField): string => {
    const { buffer, start } = layout.arrays[name];
    return `[${buffer}At + ${start / VECTOR}u${role === 'uniform' ? '' : ' + at'}]`;
  };
  const loadOf = (field: SchemeField): string =>
    `(*cell).${field.name} = ${layout.arrays[field.name].buffer}${placeOf(field)};`;
  const storeOf = (field: SchemeField): string => `${stored}${placeOf(field)} = cell.${field.name};`;
  const added: Partial<Record<SchemeField['kind'], string>> = {
    rate: 'rate',
    // In a nonlinear medium a source adds to q; see `steepenedChange`.
    ...(layout.scheme.nonlinear && {
      pressure: 'pressure / (1 - (*cell).nonlinearity * (2 * (*cell).pressure + pressure))',
    }),
  };
  const injectionOf = ({ name, kind }: SchemeField): string =>
    `(*cell).${name} = select((*cell).${name}, (*cell).${name} + ${added[kind] ?? 'pressure'}, here);`;
  const lines = (roles: FieldRole[], print: (field: SchemeField) => string): string =>
    fieldsIn(layout, ...roles)
      .map(print)
      .join('\n');
  const parts = ['Motion', 'Loss', 'Maps'].flatMap((part): [string, string][] => {
    const within = (print: typeof loadOf) => (field: SchemeField) => (partOf(field) === part ? print(field) : '');
    return [
      [`load${part}`, lines(['state', 'map', 'medium', 'uniform'], within(loadOf))],
      [`store${part}`, lines(['state', 'map'], within(storeOf))],
    ];
  });
  return {
    ...Object.fromEntries(parts),
    fields: lines(['field', 'state', 'map', 'medium', 'uniform'], ({ name }) => `${name}: vec4f,`),
    inject: lines(['field', 'state'], injectionOf),
  };
}

/** `stored` names the buffer that takes the new state. */
export function printCell(layout: FdLayout, stored = 'state'): string {
  const cellAt = (cell: number): string => `${['before', 'own', 'after'][(cell + VECTOR) >> 2]}[${cell & 3}]`;
  const alongRow = offsetsOf(layout.scheme).map((offset) => `vec4f(${range(VECTOR, offset).map(cellAt).join(', ')})`);
  const slabs = range(3).map((dim) => `const SLAB_${dim} = ${slabOf(layout, dim)};`);
  return [
    ...slabs,
    fillTemplate(cellSource, {
      ...printEquations(layout),
      ...printFields(layout, stored),
      stored,
      alongRow: alongRow.join(', '),
    }),
  ].join('\n');
}

export const SPARSE_ENTRIES = ['inject', 'probe', 'clearSolids', 'hyperslab'] as const;

export const printSparse = (layout: FdLayout): string =>
  [printCommon(layout, {}), repeatLines(sparseSource, layout.scheme.relaxations)].join('\n');
