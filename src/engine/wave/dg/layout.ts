/**
 * Where a block keeps its elements' values. On a GPU those of an element lie together. On the CPU the elements of a
 * row lie side by side, one value at a time, so that a vector holds the same value of several.
 */
import { present } from '../../../core/assert';
import { range, roundUp } from '../../../core/range';
import { wholeBox, type CellBox, type CellRange } from '../../../core/wave/grid/boxes';
import { nodesInCell } from '../../../core/wave/grid/grid';
import { VECTOR } from '../../../core/wave/math/floats';
import type { WavePlan } from '../../../core/wave/plan';
import { isCut, type GridBlock } from '../method/block';
import type { CellArray, PlacedBuffer } from '../method/method';
import type { Addressing } from '../method/weight-tables';

export interface DgDim {
  /** The grid's index of the first held cell. */
  first: number;
  count: number;
  /** Whether the block spans a whole periodic axis. */
  wraps: boolean;
  /** The held cells that lie in no PML. */
  open: CellRange;
}

/** Some values of each element. Value c of the cell at a place lies at `origin + c·step + place·steps`. */
export interface DgArray {
  origin: number;
  components: number;
  step: number;
  steps: number[];
}

export interface DgLayout {
  dims: DgDim[];
  degree: number;
  stages: number;
  nodes: number;
  relaxations: number;
  /** The pressures, flows and memory variables. These and the medium have a margin of one ghost cell. */
  values: DgArray;
  /** For each axis, its part of the split pressure in its PMLs. The open cells are left out. */
  parts: DgArray[];
  medium: DgArray;
  maps: DgArray;
  mediumNames: string[];
  mapNames: string[];
  /**
   * The lengths of one member's buffers. A level holds the values and the parts, at the step's start or after a stage.
   */
  lengths: Record<'level' | 'medium' | 'maps', number>;
}

export const levelCount = (stages: number): number => Math.min(stages, 3);
/** The level that a stage reads, and that the stage before it wrote. Level 0 holds the step's start. */
export const levelAt = (stages: number, substep: number): number => (substep % stages === 0 ? 0 : 2 - (substep % 2));

export const addressOf = ({ origin, steps }: DgArray, place: readonly number[]): number =>
  place.reduce((sum, cell, axis) => sum + cell * steps[axis], origin);

/** Addresses count from the start of a level. */
export const addressingOf = ({ values, lengths }: DgLayout, keyOf: Addressing['keyOf']): Addressing => ({
  keyOf,
  addressOf: (member, place) => member * lengths.level + addressOf(values, place),
  nodeStep: values.step,
});

function dimsOf({ grid }: WavePlan, { own, held }: Pick<GridBlock, 'own' | 'held'>, inVectors: boolean): DgDim[] {
  return grid.axes.map(({ low, before, after, cells }, axis) => {
    const first = held[axis][0];
    const count = held[axis][1] - held[axis][0];
    const local = (cell: number): number => Math.min(Math.max(cell - first, 0), count);
    let open: CellRange = [before && local(before), after ? local(cells - after) : count];
    if (inVectors && axis === grid.axes.length - 1)
      open = [roundUp(open[0], VECTOR), open[1] < count ? open[1] - (open[1] % VECTOR) : roundUp(count, VECTOR)];
    const wraps = low === 'periodic' && !isCut(grid, own, axis);
    return { first, count, wraps, open: open[0] < open[1] ? open : [0, 0] };
  });
}

export function layoutOf(plan: WavePlan, kind: 'cpu' | 'gpu', block?: Pick<GridBlock, 'own' | 'held'>): DgLayout {
  const { grid, scheme } = plan;
  const dims = dimsOf(plan, block ?? { own: wholeBox(grid), held: wholeBox(grid) }, kind === 'cpu');
  const dimensions = dims.length;
  const nodes = nodesInCell(grid);
  const counts = dims.map(({ count }, axis) =>
    kind === 'cpu' && axis === dimensions - 1 ? roundUp(count, VECTOR) : count,
  );
  const lengths = { level: 0, medium: 0, maps: 0 };
  const arrayIn = (buffer: keyof typeof lengths, components: number, sizes: number[], margin: number): DgArray => {
    // On the CPU a row's high margin may lie in the padding before the next.
    const [row, lead] =
      kind === 'cpu' ? [sizes[dimensions - 1] + margin * VECTOR, VECTOR] : [sizes[dimensions - 1] + 2 * margin, 1];
    const steps = [kind === 'cpu' ? 1 : components];
    let length = components * row;
    for (let axis = dimensions - 2; axis >= 0; length *= sizes[axis--] + 2 * margin) steps.unshift(length);
    const origin = steps.reduce(
      (sum, step, axis) => sum + margin * step * (axis < dimensions - 1 ? 1 : lead),
      lengths[buffer],
    );
    lengths[buffer] += length + (kind === 'cpu' ? VECTOR : 0);
    return { origin, components, step: kind === 'cpu' ? row : 1, steps };
  };
  const layered = range(dimensions).filter((axis) => grid.axes[axis].before + grid.axes[axis].after > 0);
  const mediumNames = [
    ...['courant', 'slowness', 'impedance', ...range(scheme.relaxations).flatMap((i) => [`strength${i}`, `decay${i}`])],
    ...layered.flatMap((axis) => [`scale${axis}`, `damping${axis}`]),
  ];
  const mapNames = [...(scheme.peak ? ['peak'] : []), ...(scheme.rms ? ['rms'] : [])];
  return {
    dims,
    nodes,
    relaxations: scheme.relaxations,
    mediumNames,
    mapNames,
    lengths,
    ...present(scheme.dg, 'the degree'),
    values: arrayIn('level', (dimensions + 1 + scheme.relaxations) * nodes, counts, 1),
    parts: dims.map(({ open }, axis) =>
      arrayIn('level', nodes, counts.with(axis, counts[axis] - open[1] + open[0]), 0),
    ),
    medium: arrayIn('medium', mediumNames.length, counts, 1),
    maps: arrayIn('maps', mapNames.length * nodes, counts, kind === 'cpu' ? 1 : 0),
  };
}

export interface DgBuffers<Placed> {
  levels: Placed[];
  medium: Placed;
  maps: Placed;
}

export function cellArraysOf<Buffer>(
  { grid }: WavePlan,
  layout: DgLayout,
  buffers: DgBuffers<PlacedBuffer<Buffer>>,
  substep: number,
): CellArray<Buffer>[] {
  const { dims, nodes, values, parts, maps, mapNames, stages } = layout;
  const arrayOf = (
    name: string,
    role: CellArray<Buffer>['role'],
    { buffer, start, step }: PlacedBuffer<Buffer>,
    array: DgArray,
    first: number,
    components: number,
  ): CellArray<Buffer> => ({
    name,
    role,
    buffer,
    components,
    origin: start + array.origin + first * array.step,
    steps: [step, array.step, ...array.steps],
  });
  const now = levelAt(stages, substep);
  const waves = (dims.length + 1) * nodes;
  const ofLevels = [...new Set([0, now])].flatMap((level) => {
    const placement = buffers.levels[level];
    const prefix = level > 0 ? 'stage ' : '';
    const layers = grid.axes.flatMap(({ before, after, cells }, axis) =>
      (
        [
          [0, before],
          [cells - after, cells],
        ] satisfies CellBox
      ).flatMap((cellRange, end) => {
        if (cellRange[0] === cellRange[1]) return [];
        const array = arrayOf(`${prefix}part${axis}`, 'state', placement, parts[axis], 0, nodes);
        const gap = end * (dims[axis].open[1] - dims[axis].open[0]) * parts[axis].steps[axis];
        return [{ ...array, origin: array.origin - gap, region: wholeBox(grid).with(axis, cellRange) }];
      }),
    );
    return [
      arrayOf(`${prefix}waves`, level === now ? 'field' : 'state', placement, values, 0, waves),
      ...range(layout.relaxations).map((i) =>
        arrayOf(`${prefix}memory${i}`, 'state', placement, values, waves + i * nodes, nodes),
      ),
      ...layers,
    ];
  });
  return [...ofLevels, ...mapNames.map((name, i) => arrayOf(name, 'map', buffers.maps, maps, i * nodes, nodes))];
}
