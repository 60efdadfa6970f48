/**
 * Sets a block's initial pressure. On a large grid, a formula that is a factor along the rows times a factor across them
 * is sent as those two tables, and multiplied out on the GPU. Gaussians and standing waves are of that kind.
 */
import source from '../../../../../kernels/wave/fd/setup.wgsl?raw';
import { range } from '../../../../core/range';
import { cellCount, eachLine, nodeOfCell, type Grid } from '../../../../core/wave/grid/grid';
import type { SpatialProfile } from '../../../../core/wave/grid/spatial-profile';
import { VECTOR } from '../../../../core/wave/math/floats';
import type { WaveMember, WavePlan } from '../../../../core/wave/plan';
import { RECORD_BYTES, type GpuBackend, type Program } from '../../../backend/gpu/backend';
import { CommandList } from '../../method/commands';
import type { FdDim, FdLayout } from '../layout';
import { initialPieces } from '../rasterise';

/** A grid with fewer cells is evaluated on the host in a few milliseconds. */
const LEAST_CELLS = 2 ** 20;

/** A value for each node of the rows' axis, and one for each node of the planes' and then of the middle axis. */
interface FactorTables {
  along: Float64Array;
  across: Float64Array;
}

export type InitialKernel = Program<'multiplyOut'>;

export async function initialKernelOf(
  backend: GpuBackend,
  { grid, members }: WavePlan,
): Promise<InitialKernel | undefined> {
  if (grid.axes.length === 1 || cellCount(grid) < LEAST_CELLS || !members.some(({ initial }) => initial.factors))
    return undefined;
  return backend.compile('initial', () => source, ['record', 'storage', 'read-only-storage'], ['multiplyOut']);
}

const largestOf = (values: Float64Array): number => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

/** Gives nothing if the profile has no factors, or may leave its range. The host's evaluation then says where it does. */
function tabulate(initial: SpatialProfile, grid: Grid, [planes, rows, row]: FdDim[]): FactorTables | undefined {
  const factors = initial.factors?.(row.index ?? 0);
  if (!factors) return undefined;
  const valuesOf = (factor: SpatialProfile['at'], dims: FdDim[]): Float64Array => {
    const values: number[] = [];
    const place = grid.axes.map(() => 0);
    eachLine(
      dims.map(({ axis }) => range(axis?.nodes ?? 1)),
      ({ at, nodes }) => {
        for (let node = 0; node < nodes.length; node++) {
          for (const [i, { index }] of dims.entries())
            if (index !== undefined) place[index] = i < dims.length - 1 ? at[i] : node;
          values.push(factor(place));
        }
      },
    );
    return Float64Array.from(values);
  };
  const along = valuesOf(factors[0], [row]);
  const across = valuesOf(factors[1], [planes, rows]);
  const scale = largestOf(along);
  const { min, max } = initial.quantity.field;
  if (!(scale > 0 && scale * largestOf(across) <= Math.min(max, -min))) return undefined;
  // With a factor of at most 1 along the rows, both factors fit float32 wherever their product matters.
  return { along: along.map((value) => value / scale), across: across.map((value) => value * scale) };
}

/** The tables cover the whole grid, so that all blocks get the same bits. They are made once for all of them. */
const tabulated = new WeakMap<SpatialProfile, FactorTables | undefined>();

/** The factor at each value of a row, and then that of each row, in the order of the block's memory. */
function factorsIn({ dims, arrays }: FdLayout, { along, across }: FactorTables): Float32Array<ArrayBuffer> {
  const [, pitch] = arrays.pressure.steps;
  const [planes, rows, row] = dims.map(({ axis, first, count, margin }, dim) => {
    const cells = dim === 2 ? range(pitch, first - VECTOR) : range(count + 2 * margin, first - margin);
    return cells.map((cell) => (axis ? nodeOfCell(axis, cell) : 0));
  });
  const factors = new Float32Array(pitch + planes.length * rows.length);
  const step = dims[1].axis?.nodes ?? 1;
  let at = 0;
  for (const k of row) factors[at++] = along[k];
  for (const i of planes) for (const j of rows) factors[at++] = across[i * step + j];
  return factors;
}

/** Multiplies the factors out into the pressure of the member that begins at `start`. */
function multiplyOut(
  backend: GpuBackend,
  kernel: InitialKernel,
  pressure: GPUBuffer,
  layout: FdLayout,
  start: number,
  factors: Float32Array<ArrayBuffer>,
): void {
  const { origin, steps } = layout.arrays.pressure;
  const [planes, rows] = layout.dims;
  const first = start + origin - planes.margin * steps[0] - rows.margin * steps[1] - VECTOR;
  const count = (factors.length - steps[1]) * steps[1];
  const table = backend.storage(factors.byteLength, 'The initial pressure');
  backend.device.queue.writeBuffer(table, 0, factors);
  const commands = new CommandList(backend, 1);
  const bindings = backend.bind(kernel.layout, [{ buffer: commands.records, size: RECORD_BYTES }, pressure, table]);
  const record = commands.record([0, first, count, steps[1]]);
  commands.pass.setBindGroup(0, bindings, [record]);
  backend.dispatch(commands.pass, kernel.pipelines.multiplyOut, count);
  backend.submit(commands.end());
  for (const owned of [table, commands]) owned.destroy();
}

/** Fills `pressure` for the members, one after another, and yields the bytes of each upload. */
export function* uploadInitial(
  backend: GpuBackend,
  kernel: InitialKernel | undefined,
  pressure: GPUBuffer,
  layout: FdLayout,
  plan: WavePlan,
  members: WaveMember[],
): Generator<number> {
  for (const [i, { initial }] of members.entries()) {
    const start = i * layout.lengths.pressure;
    if (kernel && !tabulated.has(initial)) tabulated.set(initial, tabulate(initial, plan.grid, layout.dims));
    const tables = tabulated.get(initial);
    if (kernel && tables) {
      const factors = factorsIn(layout, tables);
      multiplyOut(backend, kernel, pressure, layout, start, factors);
      yield factors.byteLength;
      continue;
    }
    for (const { offset, values } of initialPieces(plan, layout, initial)) {
      backend.device.queue.writeBuffer(pressure, 4 * (start + offset), values as Float32Array<ArrayBuffer>);
      yield values.byteLength;
    }
  }
}
