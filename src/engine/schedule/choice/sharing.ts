/** Decides whether devices should share one point as a process group, and which of them. All times are in seconds. */
import type { Workload } from '../../../core/experiment/launch-groups';
import type { Division } from '../../../core/experiment/model';
import { Scope } from '../../../core/experiment/scope';
import { formatSeconds } from '../../../core/format';
import { groupSeconds, type RankEstimate } from '../estimate/estimator';

/** Under `auto` and `all`, a group must need at most this share of the best device's time, and save this much. */
const WORTHWHILE = { auto: { share: 0.85, saving: 0.5 }, all: { share: 0.95, saving: 0 } };
/** Under `all`, a decomposition that the experiment gives goes to every device if that loses less than this. */
const NEGLIGIBLE = 0.5;
/** A list of devices is obeyed, unless an automatic decomposition would take this many times as long, and this much more. */
const PROHIBITIVE = { times: 2, loss: 10 };
/** How often the share of a rank that lacks memory is reduced before the group is given up. */
const FITTING_ROUNDS = 8;

/** How the user asked for the devices. */
export type SharingMode = 'auto' | 'all' | 'listed';

export interface Sharing {
  ranks: RankEstimate[];
  /** Absent if one device runs the point alone. */
  division?: Division;
  /** Infinity if the point fits in no device's memory. */
  seconds: number;
}

const labelsOf = (ranks: RankEstimate[]): string => ranks.map(({ instance }) => instance.label).join(' and ');

const alone = ({ launchGroups: [{ resources }] }: Workload, rank: RankEstimate): Sharing => ({
  ranks: [rank],
  seconds: rank.memoryShare < 1 ? Infinity : rank.startup + resources.steps / rank.stepsPerSecond,
});

/** Divides the point among all of these ranks, or says why it cannot. A rank that lacks memory is given less. */
function sharedBy({ experiment, launchGroups }: Workload, ranks: RankEstimate[]): Sharing | string {
  const [{ points, resources }] = launchGroups;
  let speeds = ranks.map(({ stepsPerSecond }) => stepsPerSecond);
  for (let round = 0; round < FITTING_ROUNDS; round++) {
    const division = experiment.model.divide(new Scope(experiment, points), resources, speeds);
    if (typeof division === 'string') return division;
    const excess = ranks.map(({ memoryShare }, i) => division.loads[i] / memoryShare);
    if (Math.max(...excess) <= 1) return { ranks, division, seconds: groupSeconds(resources.steps, ranks, division) };
    speeds = speeds.map((speed, i) => (excess[i] > 1 ? (0.9 * speed) / excess[i] ** 2 : speed));
  }
  return 'they have too little memory';
}

const soonest = (all: Sharing[]): Sharing => all.reduce((best, each) => (each.seconds < best.seconds ? each : best));

/** Chooses among the groups of the fastest two, the fastest three and so on, and each device alone. */
export function decideSharing(
  work: Workload,
  offered: RankEstimate[],
  mode: SharingMode,
): Sharing & { reason: string } {
  const bySpeed = offered.toSorted((a, b) => b.stepsPerSecond - a.stepsPerSecond);
  const fastest = (count: number): RankEstimate[] => offered.filter((rank) => bySpeed.indexOf(rank) < count);
  const attempts = bySpeed.slice(1).map((_, i) => sharedBy(work, fastest(i + 2)));
  const single = soonest(offered.map((rank) => alone(work, rank)));
  const groups = attempts.filter((attempt) => typeof attempt !== 'string');
  const hindrance = attempts.find((attempt) => typeof attempt === 'string');
  const widest = groups.at(-1);
  if (!widest) {
    const only = mode === 'listed' && offered[0].memoryShare >= 1 ? alone(work, offered[0]) : single;
    return { ...only, reason: hindrance ? `it is not split, since ${hindrance}` : 'it is the only device' };
  }

  const asked = widest.division?.isExplicit ?? false;
  const obeyed =
    mode === 'listed'
      ? asked || widest.seconds < PROHIBITIVE.times * single.seconds + PROHIBITIVE.loss
      : mode === 'all' && asked && widest.seconds < single.seconds + NEGLIGIBLE;
  const theyShare = ({ division }: Sharing): string => `they share ${division?.description ?? 'it'}`;
  if (obeyed)
    return {
      ...widest,
      reason: `as asked, ${theyShare(widest)}${hindrance ? `, and no more can, since ${hindrance}` : ''}`,
    };

  const group = mode === 'listed' ? widest : soonest(groups);
  if (single.seconds === Infinity)
    return { ...group, reason: `${theyShare(group)}, since it is too large for any one` };
  const { share, saving } = WORTHWHILE[mode === 'auto' ? 'auto' : 'all'];
  const together = formatSeconds(group.seconds);
  const against = `against ${formatSeconds(single.seconds)} on ${labelsOf(single.ranks)} alone`;
  if (group.seconds < Math.min(share * single.seconds, single.seconds - saving))
    return { ...group, reason: `${theyShare(group)}, and need about ${together}, ${against}` };
  const verdict = group.seconds > single.seconds ? 'be slower' : 'save too little';
  return {
    ...single,
    reason: `splitting it would ${verdict}: about ${together} on ${labelsOf(group.ranks)}, ${against}`,
  };
}
