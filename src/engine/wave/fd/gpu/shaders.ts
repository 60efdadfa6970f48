/** Prints the WGSL that every wave kernel is built on: a layout's constants, and the equations. */
import cellSource from '../../../../../kernels/wave/cell.wgsl?raw';
import commonSource from '../../../../../kernels/wave/common.wgsl?raw';
import sparseSource from '../../../../../kernels/wave/sparse.wgsl?raw';
import { range } from '../../../../core/wave/grid';
import type { Scheme } from '../../../../core/wave/scheme';
import type { Node } from '../../../compiler/graph';
import { fillTemplate } from '../../../compiler/wat';
import { printFusedWgsl, wgslName } from '../../../compiler/wgsl';
import type { BindingKind } from '../../../gpu/backend';
import { Equations } from '../equations';
import { LAYER_STATE, layerCells, VECTOR, type Layout } from '../layout';

/** The step's record, the pressure and the next pressure, state, medium, tables, signals and samples. */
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

function literal(value: Constant): string {
  if (Array.isArray(value)) return `vec${value.length}u(${value.join(', ')})`;
  return typeof value === 'number' ? `${value}u` : String(value);
}

/** Offsets along an axis, from the furthest before a cell to the furthest after it. */
export const offsetsOf = ({ order }: Scheme): number[] => range(order + 1, -order / 2);

/** The block's extents, with rows counted in vectors. */
export const extentOf = ({ spans }: Layout): number[] =>
  spans.map(({ extent }, span) => (span === 2 ? extent / VECTOR : extent));

const inVectors = (steps: number[]): number[] => [steps[0] / VECTOR, steps[1] / VECTOR, 1];

function slabOf({ spans, sheets }: Layout, span: number): string {
  if (layerCells(spans[span]) === 0) return 'Slab()';
  const origins = (suffix: string): number[] =>
    LAYER_STATE.map((name) => sheets[`${name}${suffix}${span}`].origin / VECTOR);
  const open = spans[span].open.map((cell) => (span === 2 ? cell / VECTOR : cell));
  return `Slab(true, ${[open, inVectors(sheets[`low${span}`].steps), origins(''), origins('Absorption')].map(literal).join(', ')})`;
}

export function printCommon(layout: Layout, more: Record<string, Constant>): string {
  const { scheme, spans, outer, sheets, lengths } = layout;
  const optional = ['memory', 'even', 'relaxation', 'gain', 'lag', 'peak', 'meanSquare', 'density'];
  const constants: Record<string, Constant> = {
    ORDER: scheme.order,
    DENSITY: scheme.density,
    LOSS: scheme.loss,
    EVEN: 'even' in sheets,
    PEAK: scheme.peak,
    RMS: scheme.rms,
    PLANES: spans[0].axis !== undefined,
    ROWS: spans[1].axis !== undefined,
    EXTENT: extentOf(layout),
    OUTER_CELLS: spans[outer].count,
    ORIGIN: sheets.pressure.origin,
    VECTOR_STEPS: inVectors(sheets.pressure.steps),
    PRESSURE_LENGTH: lengths.pressure,
    STATE_LENGTH: lengths.state,
    ...Object.fromEntries(
      optional.map((name) => [`${name.toUpperCase()}_VECTOR`, name in sheets ? sheets[name].start / VECTOR : 0]),
    ),
    ...more,
  };
  return [...Object.entries(constants).map(([name, value]) => `const ${name} = ${literal(value)};`), commonSource].join(
    '\n',
  );
}

function printEquations(layout: Layout): Record<string, string> {
  const { scheme } = layout;
  const equations = new Equations('wgsl', 'f32', scheme);
  const { graph } = equations;
  const input = (code: string): Node => graph.input(code, 'float');
  const placeOf = (name: string): string => {
    if (name === 'stride' || name === 'weight') return name;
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
  const { change, state } = equations.absorb(near, given);
  const layered = layout.spans.some((span) => layerCells(span) > 0);
  return {
    curvature: assign({ curvature: added('curvature', equations.curvature(near)) }),
    pull: assign({ pull: equations.pull(given) }),
    absorb: assign({ ...state, absorbed: added('absorbed', change) }),
    finish: assign(equations.finish(given, given('curvature'), layered ? given('absorbed') : undefined)),
  };
}

/** `stored` names the buffer that takes the new state. */
export function printCell(layout: Layout, stored = 'state'): string {
  const cellAt = (cell: number): string => `${['before', 'own', 'after'][(cell + VECTOR) >> 2]}[${cell & 3}]`;
  const alongRow = offsetsOf(layout.scheme).map((offset) => `vec4f(${range(VECTOR, offset).map(cellAt).join(', ')})`);
  const slabs = range(3).map((span) => `const SLAB_${span} = ${slabOf(layout, span)};`);
  return [
    ...slabs,
    fillTemplate(cellSource, { ...printEquations(layout), stored, alongRow: alongRow.join(', ') }),
  ].join('\n');
}

export const SPARSE_ENTRIES = ['drive', 'probe', 'still', 'excerpt'] as const;

export const printSparse = (layout: Layout): string => [printCommon(layout, {}), sparseSource].join('\n');
