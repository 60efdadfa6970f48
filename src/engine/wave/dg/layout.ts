/**
 * Where a block keeps its elements' values. On a GPU those of an element lie together. On the CPU the elements of a
 * row lie side by side, one value at a time, so that a vector holds the same value of several.
 */
import { present } from '../../../core/assert';
import { wholeBox, type Box, type Stretch } from '../../../core/wave/boxes';
import { nodesInCell, range } from '../../../core/wave/grid';
import type { WavePlan } from '../../../core/wave/plan';
import type { Block, CellArray } from '../method';

export interface Span {
  /** The grid's number for the first held cell. */
  first: number;
  count: number;
  /** Its two ends meet. */
  wraps: boolean;
  /** The held cells that need no absorbing layer's work. */
  open: Stretch;
}

/** Some values of each element. Value c of the cell at a place lies at `origin + c·step + place·steps`. */
export interface Sheet {
  origin: number;
  components: number;
  step: number;
  steps: number[];
}

export interface Layout {
  spans: Span[];
  degree: number;
  stages: number;
  nodes: number;
  relaxations: number;
  /** Pressures, flows and memories. These and the medium have a margin of one cell. */
  values: Sheet;
  /** For each axis, the part of the pressure that it has made in its layers. The open cells are left out. */
  parts: Sheet[];
  medium: Sheet;
  maps: Sheet;
  mediumNames: string[];
  mapNames: string[];
  /** Of one lane. A level holds the values and the parts, at the step's start or after a stage. */
  lengths: Record<'level' | 'medium' | 'maps', number>;
}

/** On the CPU, rows and their layers begin at a multiple of this many cells. */
const VECTOR = 4;
const roundUp = (count: number): number => VECTOR * Math.ceil(count / VECTOR);

export const levelCount = (stages: number): number => Math.min(stages, 3);
/** The level that a stage reads, and that the stage before it wrote. Level 0 holds the step's start. */
export const levelAt = (stages: number, tick: number): number => (tick % stages === 0 ? 0 : 2 - (tick % 2));

export const addressOf = ({ origin, steps }: Sheet, place: readonly number[]): number =>
  place.reduce((sum, cell, axis) => sum + cell * steps[axis], origin);

function spansOf({ grid }: WavePlan, { own, held }: Pick<Block, 'own' | 'held'>, inVectors: boolean): Span[] {
  return grid.axes.map(({ low, before, after, cells }, axis) => {
    const [first, count] = [held[axis][0], held[axis][1] - held[axis][0]];
    const local = (cell: number): number => Math.min(Math.max(cell - first, 0), count);
    let open: Stretch = [before && local(before), after ? local(cells - after) : count];
    if (inVectors && axis === grid.axes.length - 1)
      open = [roundUp(open[0]), open[1] < count ? open[1] - (open[1] % VECTOR) : roundUp(count)];
    const wraps = low === 'periodic' && own[axis][1] - own[axis][0] === cells;
    return { first, count, wraps, open: open[0] < open[1] ? open : [0, 0] };
  });
}

export function layoutOf(plan: WavePlan, kind: 'cpu' | 'gpu', block?: Pick<Block, 'own' | 'held'>): Layout {
  const { grid, scheme } = plan;
  const spans = spansOf(plan, block ?? { own: wholeBox(grid), held: wholeBox(grid) }, kind === 'cpu');
  const [rank, nodes] = [spans.length, nodesInCell(grid)];
  const counts = spans.map(({ count }, axis) => (kind === 'cpu' && axis === rank - 1 ? roundUp(count) : count));
  const lengths = { level: 0, medium: 0, maps: 0 };
  const sheet = (buffer: keyof typeof lengths, components: number, sizes: number[], margin: number): Sheet => {
    // On the CPU a row's high margin may lie in the padding before the next.
    const [row, lead] =
      kind === 'cpu' ? [sizes[rank - 1] + margin * VECTOR, VECTOR] : [sizes[rank - 1] + 2 * margin, 1];
    const steps = [kind === 'cpu' ? 1 : components];
    let length = components * row;
    for (let axis = rank - 2; axis >= 0; length *= sizes[axis--] + 2 * margin) steps.unshift(length);
    const origin = steps.reduce(
      (sum, step, axis) => sum + margin * step * (axis < rank - 1 ? 1 : lead),
      lengths[buffer],
    );
    lengths[buffer] += length + (kind === 'cpu' ? VECTOR : 0);
    return { origin, components, step: kind === 'cpu' ? row : 1, steps };
  };
  const layered = range(rank).filter((axis) => grid.axes[axis].before + grid.axes[axis].after > 0);
  const mediumNames = [
    ...['courant', 'slowness', 'impedance', ...range(scheme.relaxations).flatMap((i) => [`strength${i}`, `decay${i}`])],
    ...layered.flatMap((axis) => [`scale${axis}`, `damping${axis}`]),
  ];
  const mapNames = [...(scheme.peak ? ['peak'] : []), ...(scheme.rms ? ['rms'] : [])];
  return {
    ...{
      spans,
      nodes,
      relaxations: scheme.relaxations,
      mediumNames,
      mapNames,
      lengths,
      ...present(scheme.dg, 'the degree'),
    },
    values: sheet('level', (rank + 1 + scheme.relaxations) * nodes, counts, 1),
    parts: spans.map(({ open }, axis) => sheet('level', nodes, counts.with(axis, counts[axis] - open[1] + open[0]), 0)),
    medium: sheet('medium', mediumNames.length, counts, 1),
    maps: sheet('maps', mapNames.length * nodes, counts, kind === 'cpu' ? 1 : 0),
  };
}

/** Where a buffer's first lane begins, and how far apart its lanes are, in values. */
export interface Placement<Buffer> {
  buffer: Buffer;
  start: number;
  step: number;
}

export interface Buffers<Buffer> {
  levels: Placement<Buffer>[];
  medium: Placement<Buffer>;
  maps: Placement<Buffer>;
}

export function arraysOf<Buffer>(
  { grid }: WavePlan,
  layout: Layout,
  buffers: Buffers<Buffer>,
  tick: number,
): CellArray<Buffer>[] {
  const { spans, nodes, values, parts, maps, mapNames, stages } = layout;
  const arrayOf = (
    name: string,
    role: CellArray<Buffer>['role'],
    { buffer, start, step }: Placement<Buffer>,
    sheet: Sheet,
    first: number,
    components: number,
  ): CellArray<Buffer> => ({
    ...{ name, role, buffer, components },
    origin: start + sheet.origin + first * sheet.step,
    steps: [step, sheet.step, ...sheet.steps],
  });
  const [now, waves] = [levelAt(stages, tick), (spans.length + 1) * nodes];
  const ofLevels = [...new Set([0, now])].flatMap((level) => {
    const [placement, prefix] = [buffers.levels[level], level > 0 ? 'stage ' : ''];
    const layers = grid.axes.flatMap(({ before, after, cells }, axis) =>
      (
        [
          [0, before],
          [cells - after, cells],
        ] satisfies Box
      ).flatMap((stretch, end) => {
        if (stretch[0] === stretch[1]) return [];
        const array = arrayOf(`${prefix}part${axis}`, 'state', placement, parts[axis], 0, nodes);
        const gap = end * (spans[axis].open[1] - spans[axis].open[0]) * parts[axis].steps[axis];
        return [{ ...array, origin: array.origin - gap, region: wholeBox(grid).with(axis, stretch) }];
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
