/** One device's blocks among all of a run's: in which order they step, and what they copy to and from each other. */
import { overlapsOf, type Box, type Stretch } from '../../core/wave/boxes';
import type { Grid } from '../../core/wave/grid';
import type { WavePlan } from '../../core/wave/plan';
import { reachOf, ticksOf } from '../../core/wave/scheme';
import { jointsOf, type Tiles } from './blocks';
import type { CellArray, Leg, Part } from './method';
import { stripOf, type Copy, type Strip } from './strips';

/** Cells that one block owns, and another holds `shift` further on, or has in its margin. */
interface Transfer {
  from: number;
  to: number;
  box: Box;
  shift: number[];
  margin: boolean;
}

/** What moves in one exchange. Both ends list the strips between two devices in the same order. */
export interface Exchange<Buffer> {
  local: Copy<Buffer>[];
  /** By the other device's place in the team. */
  outgoing: Map<number, Strip<Buffer>[]>;
  incoming: Map<number, Strip<Buffer>[]>;
}

const moved = (box: Box, shift: number[], sign: number): Box =>
  box.map(([from, to], axis) => [from + sign * shift[axis], to + sign * shift[axis]]);

function transfersOf(grid: Grid, reach: number, { blocks, homes }: Tiles, home: number): Transfer[] {
  return blocks.flatMap((target, to) => {
    const { held } = target;
    const margins = jointsOf(grid, target).flatMap((joints, axis) =>
      [held[axis][0] - reach, held[axis][1]].flatMap((first, end) =>
        joints[end] ? [held.with(axis, [first, first + reach] satisfies Stretch)] : [],
      ),
    );
    return blocks.flatMap(({ own, firstLane }, from) => {
      if (firstLane !== target.firstLane || (homes[from] !== home && homes[to] !== home)) return [];
      return [held, ...margins].flatMap((wanted) =>
        overlapsOf(grid, wanted, own)
          .filter(({ shift }) => from !== to || shift.some((by) => by !== 0))
          .map(({ box, shift }) => ({ from, to, box: moved(box, shift, -1), shift, margin: wanted !== held })),
      );
    });
  });
}

/** The cells of a box that have an array, if any do. */
export function clipped(box: Box, { region }: Pick<CellArray<unknown>, 'region'>): Box | undefined {
  const common = box.map(([from, to], axis): Stretch => {
    return region ? [Math.max(from, region[axis][0]), Math.min(to, region[axis][1])] : [from, to];
  });
  return common.every(([from, to]) => from < to) ? common : undefined;
}

export const keyOf = ({ name, region }: Pick<CellArray<unknown>, 'name' | 'region'>): string =>
  [name, region].join(' ');

export class Mosaic<Buffer, Own extends Part<Buffer>> {
  /** Those with neighbours on other devices. They step first, so that their edges travel while the others do. */
  readonly rim: Own[];
  readonly core: Own[];
  /** The ticks between exchanges. */
  readonly depth: number;
  readonly ticks: number;
  private readonly transfers: Transfer[];
  private readonly partOf = new Map<number, Own>();
  private readonly exchanges = new Map<number, Exchange<Buffer>>();

  /** `parts` are those of the blocks whose home this is. */
  constructor(
    { grid, scheme }: WavePlan,
    readonly tiles: Tiles,
    readonly parts: Own[],
    home: number,
  ) {
    for (const part of parts) this.partOf.set(tiles.blocks.indexOf(part.block), part);
    this.transfers = transfersOf(grid, reachOf(scheme), tiles, home);
    const senders = new Set(this.transfers.filter(({ to }) => !this.partOf.has(to)).map(({ from }) => from));
    this.rim = [...this.partOf].flatMap(([index, part]) => (senders.has(index) ? [part] : []));
    this.core = parts.filter((part) => !this.rim.includes(part));
    this.depth = this.transfers.length > 0 ? tiles.depth : Infinity;
    this.ticks = ticksOf(scheme);
  }

  /**
   * A batch's legs, each with whether an exchange follows it. If the copies of neighbours' cells are `stale`, an empty
   * leg comes first. Exchanges fall on fixed ticks, so that all devices agree on them.
   */
  *legs(start: number, end: number, stale: boolean): Generator<{ leg?: Leg; exchange?: Exchange<Buffer> }> {
    const { depth, ticks } = this;
    let from = start * ticks;
    if (stale && depth < Infinity) yield { exchange: this.exchangeAt(from) };
    do {
      const due = (Math.floor(from / depth) + 1) * depth;
      const to = Math.min(due, end * ticks);
      yield { leg: { start, from, to }, exchange: to === due ? this.exchangeAt(to) : undefined };
      from = to;
    } while (from < end * ticks);
  }

  private exchangeAt(tick: number): Exchange<Buffer> {
    const phase = tick % (2 * this.ticks);
    const exchange = this.exchanges.get(phase) ?? this.planExchange(phase);
    this.exchanges.set(phase, exchange);
    return exchange;
  }

  private planExchange(tick: number): Exchange<Buffer> {
    const exchange: Exchange<Buffer> = { local: [], outgoing: new Map(), incoming: new Map() };
    const arrays = new Map(
      this.parts.map((part) => [part, part.arrays(tick).sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))]),
    );
    const stripsOf = (index: number, { box, margin }: Transfer, shift: number[]): Strip<Buffer>[] | undefined => {
      const part = this.partOf.get(index);
      return (part && arrays.get(part))?.flatMap((array) => {
        const cells = array.role === 'field' || (array.role === 'state' && !margin) ? clipped(box, array) : undefined;
        const { held, lanes } = this.tiles.blocks[index];
        return cells ? [stripOf(array, held, moved(cells, shift, 1), [0, lanes])] : [];
      });
    };
    const post = (box: Exchange<Buffer>['outgoing'], block: number, strips: Strip<Buffer>[]): void => {
      const home = this.tiles.homes[block];
      box.set(home, [...(box.get(home) ?? []), ...strips]);
    };
    for (const transfer of this.transfers) {
      const unmoved = transfer.shift.map(() => 0);
      const [from, to] = [stripsOf(transfer.from, transfer, unmoved), stripsOf(transfer.to, transfer, transfer.shift)];
      if (from && to) exchange.local.push(...from.map((strip, i) => ({ from: strip, to: to[i] })));
      else if (from) post(exchange.outgoing, transfer.to, from);
      else if (to) post(exchange.incoming, transfer.from, to);
    }
    return exchange;
  }
}
