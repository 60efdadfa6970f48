/** Writes snapshots and maps, a bounded piece at a time. */
import { clock } from '../../../core/experiment/timing';
import { NPY } from '../../../core/files/binary/npy';
import { product } from '../../../core/product';
import { eachCombination, range } from '../../../core/range';
import { nodeCountsOf } from '../../../core/wave/grid/grid';
import type { Lattice, WaveField } from '../../../core/wave/live';
import type { Floats } from '../../../core/wave/math/floats';
import { arrayFile, fieldTables, isTimed, readingsOf } from '../../../core/wave/outputs/tables';
import type { WavePlan } from '../../../core/wave/plan';
import type { WaveScope } from '../../../core/wave/schema/experiment';
import type { FieldMap } from '../../../core/wave/schema/outputs';
import { mapWeightAt } from '../../../core/wave/scheme/scheme';
import { NO_ROWS, plainRows, type PackedRows } from '../../rows';
import type { Output } from '../../solver';
import { HYPERSLAB_LENGTH, type Hyperslab } from '../method/hyperslab';
import type { WaveSolver } from '../solver/solver';
import { overflows } from './overflow';

interface FieldOutput extends ReturnType<typeof readingsOf> {
  name: string;
  field: FieldMap;
  /** The field's index among the model's tables, if it has a CSV file. */
  table?: number;
}

/** Cuts the members and their nodes into hyperslabs that follow each other in memory order. */
function hyperslabsCovering(field: WaveField, counts: number[]): Hyperslab[] {
  const cut = counts.findIndex((_, axis) => product(counts.slice(axis + 1)) <= HYPERSLAB_LENGTH);
  const each = Math.floor(HYPERSLAB_LENGTH / product(counts.slice(cut + 1)));
  const starts = counts.map((count, axis) =>
    axis < cut ? range(count) : axis === cut ? range(Math.ceil(count / each), 0, each) : [0],
  );
  const hyperslabs: Hyperslab[] = [];
  eachCombination(starts, (start) => {
    const [members, ...count] = counts.map((all, axis) =>
      Math.min(axis < cut ? 1 : axis === cut ? each : all, all - start[axis]),
    );
    hyperslabs.push({
      field,
      firstMember: start[0],
      members,
      lattice: { first: start.slice(1), stride: count.map(() => 1), count },
    });
  });
  return hyperslabs;
}

function raisePeaks(peaks: Floats, pressures: Floats): void {
  for (let i = 0; i < peaks.length; i++) {
    const size = Math.abs(pressures[i]);
    // `Math.max` is slow, and is needed only for a new peak or a NaN.
    if (!(size <= peaks[i])) peaks[i] = Math.max(peaks[i], size);
  }
}

function addSquares(means: Floats, pressures: Floats, weight: number): void {
  for (let i = 0; i < means.length; i++) means[i] += weight * (pressures[i] ** 2 - means[i]);
}

export class FieldWriter {
  private readonly wanted: FieldOutput[];

  constructor(
    private readonly scope: WaveScope,
    private readonly plan: WavePlan,
    firstTable: number,
    private readonly diverge: (member: number, step: number) => void,
  ) {
    const tables = fieldTables(scope.settings).map(({ field }) => field);
    this.wanted = [...scope.settings.fields].map(([name, field]) => ({
      name,
      field,
      table: tables.includes(name) ? firstTable + tables.indexOf(name) : undefined,
      ...readingsOf(scope, field, plan),
    }));
  }

  nextStop(step: number): number {
    const next = this.wanted.map(({ first, every, count }) => {
      const reading = Math.max(Math.ceil((step - first) / every), 0);
      return reading < count ? first + reading * every : Infinity;
    });
    return Math.min(...next);
  }

  async write(solver: WaveSolver, step: number, output: Output): Promise<void> {
    const { grid, members } = this.plan;
    for (const wanted of this.wanted) {
      const reading = (step - wanted.first) / wanted.every;
      if (!Number.isInteger(reading) || reading < 0 || reading >= wanted.count) continue;
      const { kind } = wanted.field;
      const field = kind === 'peak' || kind === 'rms' ? kind : 'pressure';
      const hyperslabs = hyperslabsCovering(field, [members.length, ...nodeCountsOf(grid)]);
      for await (const { hyperslab, read } of this.read(solver, hyperslabs)) {
        const length = read.length / hyperslab.members;
        const parts = range(hyperslab.members).map((i) => {
          const member = hyperslab.firstMember + i;
          const values = read.subarray(i * length, (i + 1) * length);
          if (overflows(values, 0, length)) this.diverge(member, step);
          return { point: this.scope.points[member], values: kind === 'rms' ? values.map(Math.sqrt) : values };
        });
        if (wanted.field.format !== 'csv') {
          const begins = reading === 0 && hyperslab.lattice.first.every((node) => node === 0);
          for (const { point, values } of parts) this.writeArray(wanted, point, values, begins, output);
        }
        if (wanted.table === undefined) continue;
        const rows = this.rowsOf(parts, hyperslab.lattice, isTimed(wanted.field) ? [clock(this.plan.dt)(step)] : []);
        output.rows([...range(wanted.table).map(() => NO_ROWS), rows]);
      }
    }
  }

  /**
   * Reads each hyperslab while the one before is written. A step adds the pressure at its start to the maps, so the
   * run's last pressure is added here.
   */
  private async *read(
    solver: WaveSolver,
    hyperslabs: Hyperslab[],
  ): AsyncGenerator<{ hyperslab: Hyperslab; read: Floats }> {
    const weight = hyperslabs[0].field === 'pressure' ? 0 : mapWeightAt(this.plan.window, this.plan.steps);
    const request = (hyperslab: Hyperslab) =>
      Promise.all([solver.read(hyperslab), weight > 0 && solver.read({ ...hyperslab, field: 'pressure' })]);
    let next = request(hyperslabs[0]);
    try {
      for (const [i, hyperslab] of hyperslabs.entries()) {
        const [values, last] = await next;
        if (i + 1 < hyperslabs.length) next = request(hyperslabs[i + 1]);
        if (last && hyperslab.field === 'peak') raisePeaks(values, last);
        else if (last) addSquares(values, last, weight);
        yield { hyperslab, read: values };
      }
    } finally {
      await next.catch(() => undefined);
    }
  }

  private writeArray(
    { name, field, count }: FieldOutput,
    point: number,
    values: Floats,
    begins: boolean,
    output: Output,
  ): void {
    const file = arrayFile(this.scope.experiment, name, point);
    const shape = [...(field.kind === 'series' ? [count] : []), ...nodeCountsOf(this.plan.grid)];
    if (begins) output.bytes(file, NPY.writeHeader(shape, this.plan.precision));
    output.bytes(file, new Uint8Array(values.buffer, values.byteOffset, values.byteLength));
  }

  private rowsOf(parts: { point: number; values: Floats }[], { first, count }: Lattice, time: number[]): PackedRows {
    const placeOf = clock(this.plan.grid.spacing);
    const places = count.map((nodes, axis) => range(nodes, first[axis]).map(placeOf));
    const width = 2 + time.length + count.length;
    const rows = new Float64Array(parts.length * product(count) * width);
    let at = 0;
    for (const { point, values } of parts) {
      let next = 0;
      eachCombination(places, (place) => {
        rows[at++] = point;
        for (const value of time) rows[at++] = value;
        for (const value of place) rows[at++] = value;
        rows[at++] = values[next++];
      });
    }
    return plainRows(rows, width);
  }
}
