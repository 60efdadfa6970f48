/** Who takes how much, and when. It has no clock and starts nothing: it is told the time, and gives orders. */
import type { LaunchGroup } from '../../../core/experiment/launch-groups';
import { weightedWork } from '../../../core/experiment/model';
import type { Checkpoint } from '../../store/checkpoint';
import { begunAt, heirsOf, partBegun, type Begun } from './begun';
import { Member, type Piece, type Profile } from './worker-state';
import { MOST_LOTS, plan, type Lot, type Taker } from '../estimate/partition';

/** To start a piece, or without one to call off the member's present piece. */
export interface Order {
  member: Member;
  piece?: Piece;
}

/** Pieces are called off to save this share of the time left. Each call raises it by as much, so that calls end. */
const WORTHWHILE = 0.08;
const LEAST_SAVING = 0.1;
/** A share is taken in halves, to adjust the second, where that costs no more than this much time. */
const HALVING_COST = 0.02;
/** With fewer seconds left, a trial would tell too late. */
const TRIAL_HORIZON = 1;
/** A measured cost is not wrong by this factor. */
const HOPELESS = 10;

const lotOf = ({ resources, points }: LaunchGroup): Lot => ({ resources, count: points.length });
const takerOf = (member: Member, freeIn: number): Taker => ({
  freeIn,
  seconds: (resources, count) => member.seconds(resources, count),
});

/** The points of a launch are in ascending order. */
function joined(launchGroups: LaunchGroup[], { resources, points }: LaunchGroup): LaunchGroup[] {
  const at = launchGroups.findIndex((shape) => shape.resources === resources);
  if (at < 0) return [{ resources, points }, ...launchGroups];
  const all = new Uint32Array(points.length + launchGroups[at].points.length);
  all.set(points);
  all.set(launchGroups[at].points, points.length);
  return launchGroups.with(at, { resources, points: all.sort() });
}

export class Policy {
  readonly members: Member[] = [];
  private waiting: LaunchGroup[];
  private begun: Begun[];
  private calls = 0;

  constructor(launchGroups: LaunchGroup[], profiles: Profile[], now: number, checkpoints: Checkpoint[] = []) {
    const { begun, rest } = partBegun(launchGroups, checkpoints);
    this.begun = begun;
    for (const profile of profiles) this.members.push(new Member(profile, this.members, now));
    // The smallest points are left for last, to even out the end.
    this.waiting =
      profiles.length > 1 ? rest.toSorted((a, b) => weightedWork(b.resources) - weightedWork(a.resources)) : [...rest];
  }

  /** No point is waiting or under way. */
  get done(): boolean {
    return this.waiting.length + this.begun.length === 0 && this.owners().length === 0;
  }

  /** The points that a member has to deliver. */
  owed({ state, piece }: Member): Piece | undefined {
    return state === 'busy' && piece?.purpose !== 'trial' ? piece : undefined;
  }

  /** Puts what a member owes back among the waiting, to go on from a checkpoint if one is given. */
  release(member: Member, from?: Checkpoint): void {
    const piece = this.owed(member);
    if (piece && from) this.begun.push(begunAt(piece, from));
    else if (piece) this.waiting = joined(this.waiting, piece);
    if (member.state === 'busy') member.state = 'stopping';
  }

  /** Removes the waiting points that no member can run. */
  stranded(): LaunchGroup[] {
    this.restartOrphans();
    const held = ({ resources }: LaunchGroup): boolean => this.members.some((member) => member.holds(resources));
    const stranded = this.waiting.filter((shape) => !held(shape));
    if (stranded.length > 0) this.waiting = this.waiting.filter(held);
    return stranded;
  }

  /** To be asked whenever a member's state has changed, and a few times a second besides. */
  decide(now: number): Order[] {
    this.restartOrphans();
    const tried = this.members.filter(
      ({ state, piece, timed }) => state === 'busy' && piece?.purpose === 'trial' && timed,
    );
    const orders: Order[] = [...tried, ...this.stragglers(now)].map((member) => ({ member }));
    for (const { member } of orders) this.release(member);
    for (const member of this.members) {
      const piece = member.state === 'idle' ? (this.take(member, now) ?? this.trial(member, now)) : undefined;
      if (!piece) continue;
      member.enter('busy', now, piece);
      orders.push({ member, piece });
    }
    return orders;
  }

  /** Points whose checkpoint no member can take up start again. */
  private restartOrphans(): void {
    const orphans = this.begun.filter((piece) => heirsOf(piece, this.members).length === 0);
    for (const piece of orphans) this.waiting = joined(this.waiting, piece);
    this.begun = this.begun.filter((piece) => !orphans.includes(piece));
  }

  private owners(): Member[] {
    return this.members.filter((member) => this.owed(member));
  }

  private living(): Member[] {
    return this.members.filter(({ state }) => state !== 'gone');
  }

  /** Those that can be counted on to answer. */
  private present(now: number): Member[] {
    return this.living().filter((member) => member.state !== 'starting' && member.lateBy(now) === 0);
  }

  private take(member: Member, now: number): Piece | undefined {
    const own = this.begun.findIndex((piece) => heirsOf(piece, this.members).includes(member));
    if (own >= 0) return this.begun.splice(own, 1)[0];
    const first = this.waiting.findIndex(({ resources }) => member.holds(resources));
    if (first < 0) return undefined;
    const [living, present] = [this.living(), this.present(now)];
    if (living.length === 1) return this.cut(member, this.waiting[first], this.waiting[first].points.length, 'share');

    const ahead = this.waiting.slice(first < MOST_LOTS ? 0 : first, first + MOST_LOTS);
    const among = (members: Member[], purpose: Piece['purpose']): Piece | undefined => {
      const takers = members.map((each) => takerOf(each, each.freeIn(now)));
      const counts = plan(takers, ahead.map(lotOf)).counts[members.indexOf(member)];
      const at = counts.findIndex((count) => count > 0);
      return at < 0 ? undefined : this.cut(member, ahead[at], this.firstPart(member, ahead[at], counts[at]), purpose);
    };
    return among(living, 'share') ?? (present.length < living.length ? among(present, 'stopgap') : undefined);
  }

  private firstPart(member: Member, { resources }: LaunchGroup, share: number): number {
    const { least, most } = member.size(resources);
    const half = Math.ceil(share / 2);
    const cheap = 2 * member.seconds(resources, share / 2) <= (1 + HALVING_COST) * member.seconds(resources, share);
    return share <= most && share >= 2 * least && cheap ? half : share;
  }

  /** Takes the first of the equal launches that `share` points need. */
  private cut(member: Member, shape: LaunchGroup, share: number, purpose: Piece['purpose']): Piece {
    const { resources, points } = shape;
    const count = Math.ceil(share / Math.ceil(share / member.size(resources).most));
    const rest = count < points.length ? [{ resources, points: points.subarray(count) }] : [];
    this.waiting.splice(this.waiting.indexOf(shape), 1, ...rest);
    return { resources, points: points.slice(0, count), purpose };
  }

  /** A device that was given nothing may be faster than was thought, so it is timed on points that are not its own. */
  private trial(member: Member, now: number): Piece | undefined {
    if (!member.untimed) return undefined;
    const owners = this.owners();
    const shape = owners.flatMap(({ piece }) => piece ?? []).find(({ resources }) => member.holds(resources));
    const horizon = Math.max(...owners.map((owner) => owner.freeIn(now)));
    if (!shape || horizon < TRIAL_HORIZON) return undefined;
    const { resources, points } = shape;
    if (!member.unknown && member.seconds(resources, 1) > HOPELESS * horizon) return undefined;
    return { resources, points: points.slice(0, member.size(resources).least), purpose: 'trial' };
  }

  /** The members whose pieces had better be shared out anew, though what they have done of them is lost. */
  private stragglers(now: number): Member[] {
    if (this.waiting.length > MOST_LOTS || this.living().length === 1) return [];
    const [owners, present] = [this.owners(), this.present(now)];
    const isStopgap = ({ piece }: Member): boolean => piece?.purpose === 'stopgap';
    const endWithout = (called: Member[], guessing: boolean): number => {
      const lots = new Map(this.waiting.map(({ resources, points }) => [resources, points.length]));
      for (const { piece } of called)
        if (piece) lots.set(piece.resources, (lots.get(piece.resources) ?? 0) + piece.points.length);
      const takers = this.living()
        .filter((member) => owners.includes(member) || (present.includes(member) && (guessing || !member.unknown)))
        .map((member) => takerOf(member, called.includes(member) ? member.stopsIn(now) : member.freeIn(now)));
      const kept = owners.filter((owner) => !called.includes(owner)).map((owner) => owner.freeIn(now));
      return Math.max(
        plan(
          takers,
          Array.from(lots, ([resources, count]) => ({ resources, count })),
        ).seconds,
        ...kept,
      );
    };

    // Those that would end last are tried first: one, then two, and so on.
    const suspects = owners
      .filter((owner) => owner.timed || owner.lateBy(now) > 0 || isStopgap(owner))
      .sort((a, b) => b.freeIn(now) - a.freeIn(now));
    let best = { called: [] as Member[], saving: 0 };
    for (let count = 1; count <= suspects.length; count++) {
      const called = suspects.slice(0, count);
      const guessing = called.every(isStopgap);
      const end = endWithout([], guessing);
      const saving = end - endWithout(called, guessing) - LEAST_SAVING - WORTHWHILE * (this.calls + 1) * end;
      if (saving > best.saving + (best.saving > 0 ? LEAST_SAVING : 0)) best = { called, saving };
    }
    if (best.called.length > 0 && !best.called.every(isStopgap)) this.calls++;
    return best.called;
  }
}
