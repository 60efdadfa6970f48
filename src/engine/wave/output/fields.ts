/** Writes and measures snapshots and maps, a bounded piece at a time. */
import { clock } from '../../../core/experiment/timing';
import { NIFTI } from '../../../core/files/array/nifti';
import { NPY } from '../../../core/files/binary/npy';
import { product } from '../../../core/product';
import { eachCombination, range } from '../../../core/range';
import { dot } from '../../../core/wave/math/vectors';
import type { Floats } from '../../../core/wave/math/floats';
import { denseStrides } from '../../../core/wave/math/strides';
import { beamOf, PeakSearch, type PartsReader } from '../../../core/wave/outputs/beam';
import { fieldBoxOf, type FieldBox } from '../../../core/wave/outputs/field-box';
import { fieldMeasureNames, fieldMeasures, isMeasured } from '../../../core/wave/outputs/field-measures';
import { arrayFilesOf, fieldTables, hasPhase, isTimed, readingsOf } from '../../../core/wave/outputs/tables';
import type { WavePlan } from '../../../core/wave/plan';
import type { WaveScope } from '../../../core/wave/schema/experiment';
import type { FieldMap } from '../../../core/wave/schema/outputs';
import { NO_ROWS, plainRows, type PackedRows } from '../../rows';
import type { Output } from '../../solver';
import { HYPERSLAB_LENGTH } from '../method/hyperslab';
import type { WaveSolver } from '../solver/solver';
import { FieldReader, type FieldPiece } from './field-reader';
import { isBounded, overflows } from './overflow';

interface FieldOutput extends ReturnType<typeof readingsOf> {
  name: string;
  field: FieldMap;
  box: FieldBox;
  reader: FieldReader;
  /** How many amplitude fields come before it. */
  phasor: number;
  /** The field's index among the model's tables, if it has a CSV file. */
  table?: number;
  /** Those of each member. */
  measures: number[][];
}

/** One member's share of a piece: its values, and then its phases if it has them. */
interface MemberValues {
  point: number;
  columns: Floats[];
}

/** Cuts the members and their box into pieces that follow each other in memory order. */
function piecesCovering(box: FieldBox, all: number): FieldPiece[] {
  const counts = [all, ...box.count];
  const cut = counts.findIndex((_, axis) => product(counts.slice(axis + 1)) <= HYPERSLAB_LENGTH);
  const each = Math.floor(HYPERSLAB_LENGTH / product(counts.slice(cut + 1)));
  const starts = counts.map((count, axis) =>
    axis < cut ? range(count) : axis === cut ? range(Math.ceil(count / each), 0, each) : [0],
  );
  const pieces: FieldPiece[] = [];
  eachCombination(starts, (start) => {
    const [members, ...count] = counts.map((whole, axis) =>
      Math.min(axis < cut ? 1 : axis === cut ? each : whole, whole - start[axis]),
    );
    pieces.push({ firstMember: start[0], members, first: box.first.map((own, axis) => own + start[axis + 1]), count });
  });
  return pieces;
}

/** Reads each piece while the one before is written. */
async function* readInTurn(
  solver: WaveSolver,
  reader: FieldReader,
  pieces: FieldPiece[],
): AsyncGenerator<{ piece: FieldPiece; parts: Floats[]; idle: Promise<unknown> }> {
  let next = reader.read(solver, pieces[0]);
  try {
    for (const [i, piece] of pieces.entries()) {
      const parts = await next;
      if (i + 1 < pieces.length) next = reader.read(solver, pieces[i + 1]);
      yield { piece, parts, idle: next };
    }
  } finally {
    await next.catch(() => undefined);
  }
}

/** Turns the weights of sin(ωt) and cos(ωt) into amplitudes, and phases in degrees. */
function polarOf([sines, cosines]: Floats[], withPhase: boolean): Floats[] {
  const amplitudes = sines.slice();
  for (let i = 0; i < sines.length; i++) amplitudes[i] = Math.sqrt(sines[i] ** 2 + cosines[i] ** 2);
  if (!withPhase) return [amplitudes];
  const phases = sines.slice();
  for (let i = 0; i < sines.length; i++) phases[i] = (Math.atan2(cosines[i], sines[i]) * 180) / Math.PI;
  return [amplitudes, phases];
}

/** Reads from a box that is in memory as a whole. */
const readingFrom =
  (parts: Floats[], counts: number[]): PartsReader =>
  ({ first, count }) => {
    const strides = denseStrides(counts);
    const indices: number[] = [];
    eachCombination(
      count.map((nodes, axis) => range(nodes, first[axis])),
      (node) => indices.push(dot(node, strides)),
    );
    return Promise.resolve(parts.map((values) => indices.map((index) => values[index])));
  };

export class FieldWriter {
  private readonly wanted: FieldOutput[];

  constructor(
    private readonly scope: WaveScope,
    private readonly plan: WavePlan,
    firstTable: number,
    private readonly diverge: (member: number, step: number) => void,
  ) {
    const tables = fieldTables(scope.settings).map(({ field }) => field);
    this.wanted = [...scope.settings.fields].map(([name, field], i, all) => {
      const phasor = all.slice(0, i).filter(([, { kind }]) => kind === 'amplitude').length;
      const unknown = isMeasured(field) ? fieldMeasureNames(scope.settings, name, field).map(() => NaN) : [];
      return {
        name,
        field,
        phasor,
        box: fieldBoxOf(scope, field, plan.grid),
        reader: new FieldReader(plan, field, phasor),
        table: tables.includes(name) ? firstTable + tables.indexOf(name) : undefined,
        measures: plan.members.map(() => unknown),
        ...readingsOf(scope, field, plan),
      };
    });
  }

  nextStop(step: number): number {
    const next = this.wanted.map(({ first, every, count }) => {
      const reading = Math.max(Math.ceil((step - first) / every), 0);
      return reading < count ? first + reading * every : Infinity;
    });
    return Math.min(...next);
  }

  /** Fields are measured at the last step, after which no checkpoint is taken. */
  measuresOf(member: number): number[] {
    return this.wanted.flatMap(({ measures }) => measures[member]);
  }

  async write(solver: WaveSolver, step: number, output: Output): Promise<void> {
    for (const wanted of this.wanted) {
      const reading = (step - wanted.first) / wanted.every;
      if (Number.isInteger(reading) && reading >= 0 && reading < wanted.count)
        await this.writeReading(solver, wanted, step, output);
    }
  }

  private async writeReading(solver: WaveSolver, wanted: FieldOutput, step: number, output: Output): Promise<void> {
    const { field, box, reader, table } = wanted;
    const pieces = piecesCovering(box, this.plan.members.length);
    const nodes = product(box.count);
    let search: PeakSearch | undefined;
    let done = 0;
    for await (const { piece, parts, idle } of readInTurn(solver, reader, pieces)) {
      const length = product(piece.count);
      const written: MemberValues[] = [];
      for (let i = 0; i < piece.members; i++) {
        const member = piece.firstMember + i;
        const own = parts.map((values) => values.subarray(i * length, (i + 1) * length));
        const columns = field.kind === 'amplitude' ? polarOf(own, hasPhase(field)) : own;
        if (isMeasured(field)) search ??= new PeakSearch();
        const isSound = search
          ? search.add(columns[0]) && isBounded(search.greatest)
          : !overflows(columns[0], 0, length);
        if (!isSound) this.diverge(member, step);
        written.push({ point: this.scope.points[member], columns });
        this.writeArrays(wanted, written[i], step === wanted.first && done === 0, output);
        done = (done + length) % nodes;
        if (!isMeasured(field) || !search || done > 0) continue;
        const again: PartsReader = async ({ first, count }) => {
          await idle;
          const place = first.map((node, axis) => box.first[axis] + node);
          return reader.read(solver, { first: place, count, firstMember: member, members: 1 });
        };
        const beam = await beamOf(
          search,
          box.count,
          own.length > 1,
          length < nodes ? again : readingFrom(own, box.count),
        );
        const { medium, analysed } = this.plan.members[member];
        const frequency = field.kind === 'amplitude' ? analysed[wanted.phasor] : undefined;
        wanted.measures[member] = fieldMeasures(
          { scope: this.scope, point: member, medium, frequency },
          field,
          box,
          beam,
        );
        search = undefined;
      }
      if (table === undefined) continue;
      const rows = this.rowsOf(written, piece, isTimed(field) ? [clock(this.plan.dt)(step)] : []);
      output.rows([...range(table).map(() => NO_ROWS), rows]);
    }
  }

  private writeArrays(wanted: FieldOutput, { point, columns }: MemberValues, begins: boolean, output: Output): void {
    arrayFilesOf(this.scope.experiment, wanted.name, wanted.field, point).forEach((file, i) => {
      if (begins) output.bytes(file, this.headerOf(wanted));
      output.bytes(file, new Uint8Array(columns[i].buffer, columns[i].byteOffset, columns[i].byteLength));
    });
  }

  private headerOf({ field, count, every, box }: FieldOutput): Uint8Array {
    const { grid, dt, precision } = this.plan;
    const series = field.kind === 'series' ? { count, interval: every * dt } : undefined;
    if (field.format !== 'nifti') return NPY.writeHeader([...(series ? [count] : []), ...box.count], precision);
    const origin = this.scope.settings.grid.scanOrigin?.map((quantity) => this.scope.shared(quantity));
    const corner = box.first.map((node, axis) => (origin?.[axis] ?? 0) + node * grid.spacing);
    return NIFTI.writeHeader({ counts: box.count, corner, spacing: grid.spacing, series }, precision);
  }

  private rowsOf(members: MemberValues[], { first, count }: FieldBox, time: number[]): PackedRows {
    const { spacing } = this.plan.grid;
    const placeOf = (node: number): number =>
      Number.isInteger(node) ? clock(spacing)(node) : Number((node * spacing).toPrecision(12));
    const places = count.map((nodes, axis) => range(nodes, first[axis]).map(placeOf));
    const width = 1 + time.length + count.length + members[0].columns.length;
    const rows = new Float64Array(members.length * product(count) * width);
    let at = 0;
    for (const { point, columns } of members) {
      let next = 0;
      eachCombination(places, (place) => {
        rows[at++] = point;
        for (const value of time) rows[at++] = value;
        for (const value of place) rows[at++] = value;
        for (const values of columns) rows[at++] = values[next];
        next++;
      });
    }
    return plainRows(rows, width);
  }
}
