/** One rank's part of a domain decomposition: the order in which its blocks step, and the halos that they exchange. */
import { overlapsOf, type CellBox, type CellRange } from '../../../core/wave/grid/boxes';
import type { Grid } from '../../../core/wave/grid/grid';
import type { WavePlan } from '../../../core/wave/plan';
import { stencilRadiusOf, substepsOf } from '../../../core/wave/scheme/scheme';
import { cutEndsOf } from '../method/block';
import type { BlockSolver, CellArray, ExchangeInterval } from '../method/method';
import type { BlockSet } from './blocks';
import { viewOf, type Copy, type StridedView } from './strided-views';

/** Cells that block `from` owns, and that block `to` holds `shift` further on, in its halo or its margin. */
interface Transfer {
  from: number;
  to: number;
  box: CellBox;
  shift: number[];
  margin: boolean;
}

/** The copies of one halo exchange. Two ranks list the views that pass between them in the same order. */
export interface HaloExchange<Buffer> {
  local: Copy<Buffer>[];
  /** The views to send and to receive, by the other rank. */
  outgoing: Map<number, StridedView<Buffer>[]>;
  incoming: Map<number, StridedView<Buffer>[]>;
}

const moved = (box: CellBox, shift: number[], sign: number): CellBox =>
  box.map(([from, to], axis) => [from + sign * shift[axis], to + sign * shift[axis]]);

function transfersOf(grid: Grid, reach: number, { blocks, ranks }: BlockSet, rank: number): Transfer[] {
  return blocks.flatMap((target, to) => {
    const { held } = target;
    const margins = cutEndsOf(grid, target).flatMap((cutEnds, axis) =>
      [held[axis][0] - reach, held[axis][1]].flatMap((first, end) =>
        cutEnds[end] ? [held.with(axis, [first, first + reach] satisfies CellRange)] : [],
      ),
    );
    return blocks.flatMap(({ own, firstMember }, from) => {
      if (firstMember !== target.firstMember || (ranks[from] !== rank && ranks[to] !== rank)) return [];
      return [held, ...margins].flatMap((wanted) =>
        overlapsOf(grid, wanted, own)
          .filter(({ shift }) => from !== to || shift.some((by) => by !== 0))
          .map(({ box, shift }) => ({ from, to, box: moved(box, shift, -1), shift, margin: wanted !== held })),
      );
    });
  });
}

/** Returns the part of a box that lies in an array's region, or undefined if there is none. */
export function clipped(box: CellBox, { region }: Pick<CellArray<unknown>, 'region'>): CellBox | undefined {
  const common = box.map(([from, to], axis): CellRange => {
    return region ? [Math.max(from, region[axis][0]), Math.min(to, region[axis][1])] : [from, to];
  });
  return common.every(([from, to]) => from < to) ? common : undefined;
}

export const keyOf = ({ name, region }: Pick<CellArray<unknown>, 'name' | 'region'>): string =>
  [name, region].join(' ');

export class Decomposition<Buffer, Solver extends BlockSolver<Buffer>> {
  /**
   * The blocks with neighbours on other ranks. They step first, so that their halos travel while the interior steps.
   */
  readonly boundary: Solver[];
  readonly interior: Solver[];
  /** The substeps between halo exchanges. */
  readonly depth: number;
  readonly substeps: number;
  private readonly transfers: Transfer[];
  private readonly solverOf = new Map<number, Solver>();
  private readonly exchanges = new Map<number, HaloExchange<Buffer>>();

  /** `solvers` are those of this rank's blocks. */
  constructor(
    { grid, scheme }: WavePlan,
    readonly blockSet: BlockSet,
    readonly solvers: Solver[],
    rank: number,
  ) {
    for (const solver of solvers) this.solverOf.set(blockSet.blocks.indexOf(solver.block), solver);
    this.transfers = transfersOf(grid, stencilRadiusOf(scheme), blockSet, rank);
    const senders = new Set(this.transfers.filter(({ to }) => !this.solverOf.has(to)).map(({ from }) => from));
    this.boundary = [...this.solverOf].flatMap(([index, solver]) => (senders.has(index) ? [solver] : []));
    this.interior = solvers.filter((solver) => !this.boundary.includes(solver));
    this.depth = this.transfers.length > 0 ? blockSet.depth : Infinity;
    this.substeps = substepsOf(scheme);
  }

  /**
   * Splits a batch into exchange intervals, each with the exchange that follows it, if any. If the halos are `stale`,
   * an exchange comes first. Exchanges fall on fixed substeps, so that all ranks agree on them.
   */
  *intervals(
    start: number,
    end: number,
    stale: boolean,
  ): Generator<{ interval?: ExchangeInterval; exchange?: HaloExchange<Buffer> }> {
    const { depth, substeps } = this;
    let from = start * substeps;
    if (stale && depth < Infinity) yield { exchange: this.exchangeAt(from) };
    do {
      const due = (Math.floor(from / depth) + 1) * depth;
      const to = Math.min(due, end * substeps);
      yield { interval: { start, from, to }, exchange: to === due ? this.exchangeAt(to) : undefined };
      from = to;
    } while (from < end * substeps);
  }

  private exchangeAt(substep: number): HaloExchange<Buffer> {
    const phase = substep % (2 * this.substeps);
    const exchange = this.exchanges.get(phase) ?? this.planExchange(phase);
    this.exchanges.set(phase, exchange);
    return exchange;
  }

  private planExchange(substep: number): HaloExchange<Buffer> {
    const exchange: HaloExchange<Buffer> = { local: [], outgoing: new Map(), incoming: new Map() };
    const arrays = new Map(
      this.solvers.map((solver) => [solver, solver.arrays(substep).sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))]),
    );
    const viewsOf = (index: number, { box, margin }: Transfer, shift: number[]): StridedView<Buffer>[] | undefined => {
      const solver = this.solverOf.get(index);
      return (solver && arrays.get(solver))?.flatMap((array) => {
        const cells = array.role === 'field' || (array.role === 'state' && !margin) ? clipped(box, array) : undefined;
        const { held, members } = this.blockSet.blocks[index];
        return cells ? [viewOf(array, held, moved(cells, shift, 1), [0, members])] : [];
      });
    };
    const append = (byRank: HaloExchange<Buffer>['outgoing'], block: number, views: StridedView<Buffer>[]): void => {
      const rank = this.blockSet.ranks[block];
      byRank.set(rank, [...(byRank.get(rank) ?? []), ...views]);
    };
    for (const transfer of this.transfers) {
      const unmoved = transfer.shift.map(() => 0);
      const from = viewsOf(transfer.from, transfer, unmoved);
      const to = viewsOf(transfer.to, transfer, transfer.shift);
      if (from && to) exchange.local.push(...from.map((view, i) => ({ from: view, to: to[i] })));
      else if (from) append(exchange.outgoing, transfer.to, from);
      else if (to) append(exchange.incoming, transfer.from, to);
    }
    return exchange;
  }
}
