/** Whether devices should share one point, and which. All times are in seconds. */
import { Scope } from '../../../core/experiment/scope';
import type { Workload } from '../../../core/experiment/launch-groups';
import { formatSeconds } from '../../../core/format';
import type { DeviceInfo } from '../../../core/messages';
import { EXCHANGE_SECONDS, type Division } from '../../../core/experiment/model';
import type { Devices } from '../devices/devices';
import type { DeviceInstance } from '../devices/instances';

/** Edges are copied several times on their way from one device to another. */
const EXCHANGE_BYTES_A_SECOND = 1e9;
/** Left to choose, devices must need at most this share of the best one's time, and save this much. */
const WORTH = { auto: { share: 0.85, saving: 0.5 }, all: { share: 0.95, saving: 0 } };
/** Under `all`, the experiment's own macrocells go to every device if that loses less than this. */
const NEGLIGIBLE = 0.5;
/** A list of devices is obeyed, unless the program's own cuts would take this many times as long, and this much more. */
const RUINOUS = { times: 2, loss: 10 };

export type Mode = 'auto' | 'all' | 'listed';

/** A device that could take part. */
export interface Candidate {
  instance: DeviceInstance;
  /** Steps of the whole point in a second. */
  speed: number;
  /** What a step takes at the least, however little it has. */
  floor: number;
  startup: number;
  /** The share of the point that it has room for. */
  room: number;
}

export interface Sharing {
  /** The first leads. */
  candidates: Candidate[];
  /** Absent for one device alone. */
  division?: Division;
  seconds: number;
}

/** A CPU that works alone takes all its threads. */
export const devicesOf = (devices: Devices, { candidates }: Sharing): DeviceInfo[] =>
  candidates.map(({ instance: { device } }) =>
    candidates.length === 1 && device.kind === 'cpu' ? devices.cpu : device,
  );

const stepsOf = ({ launchGroups }: Workload): number => launchGroups[0].resources.steps;

const alone = (work: Workload, candidate: Candidate): Sharing => ({
  candidates: [candidate],
  seconds: candidate.room < 1 ? Infinity : candidate.startup + stepsOf(work) / candidate.speed,
});

/** A step's time. Exchanges are counted in full, though they may hide behind computing. */
function stepSeconds(candidates: Candidate[], { loads, launches, exchangeInterval, bytes }: Division): number {
  const computing = candidates.map(({ speed, floor }, i) => Math.max(loads[i] / speed, launches[i] * floor));
  return Math.max(...computing) + EXCHANGE_SECONDS / exchangeInterval + bytes / EXCHANGE_BYTES_A_SECOND;
}

/** All of these devices, or why they cannot share the point. One that lacks room is given less. */
function sharedBy(work: Workload, candidates: Candidate[], surcharge: number): Sharing | string {
  const { experiment, launchGroups } = work;
  const [{ points, resources }] = launchGroups;
  let speeds = candidates.map(({ speed }) => speed);
  for (let attempt = 0; attempt < 8; attempt++) {
    const division = experiment.model.divide(new Scope(experiment, points), resources, speeds);
    if (typeof division === 'string') return division;
    const excess = candidates.map(({ room }, i) => division.loads[i] / room);
    if (Math.max(...excess) <= 1) {
      const startup = Math.max(...candidates.map((candidate) => candidate.startup));
      return {
        candidates,
        division,
        seconds: startup + resources.steps * (stepSeconds(candidates, division) + surcharge),
      };
    }
    speeds = speeds.map((speed, i) => (excess[i] > 1 ? (0.9 * speed) / excess[i] ** 2 : speed));
  }
  return 'they have too little memory';
}

/** The devices to run a point on, and the reason. Sharing is known to add `surcharge` to a step, beyond the estimate. */
export function decideSharing(
  work: Workload,
  given: Candidate[],
  mode: Mode,
  surcharge = 0,
): Sharing & { reason: string } {
  const fastest = given.toSorted((a, b) => b.speed - a.speed);
  const attempts = fastest.slice(1).map((_, i) =>
    sharedBy(
      work,
      given.filter((candidate) => fastest.indexOf(candidate) <= i + 1),
      surcharge,
    ),
  );
  const soonest = (all: Sharing[]): Sharing => all.reduce((best, each) => (each.seconds < best.seconds ? each : best));
  const single = soonest(given.map((candidate) => alone(work, candidate)));
  const teams = attempts.filter((attempt) => typeof attempt !== 'string');
  const hindrance = attempts.find((attempt) => typeof attempt === 'string');
  const widest = teams.at(-1);
  if (!widest) {
    const only = mode === 'listed' && given[0].room >= 1 ? alone(work, given[0]) : single;
    return { ...only, reason: hindrance ? `it is not split, since ${hindrance}` : 'it is the only device' };
  }

  const asked = widest.division?.isExplicit ?? false;
  const obeyed =
    mode === 'listed'
      ? asked || widest.seconds < RUINOUS.times * single.seconds + RUINOUS.loss
      : mode === 'all' && asked && widest.seconds < single.seconds + NEGLIGIBLE;
  const pieces = ({ division }: Sharing): string => `they share ${division?.description ?? 'it'}`;
  if (obeyed)
    return {
      ...widest,
      reason: `as asked, ${pieces(widest)}${hindrance ? `, and no more can, since ${hindrance}` : ''}`,
    };

  const team = mode === 'listed' ? widest : soonest(teams);
  const { share, saving } = WORTH[mode === 'auto' ? 'auto' : 'all'];
  const [together, apart] = [team, single].map(({ seconds }) => formatSeconds(seconds));
  const { label } = single.candidates[0].instance;
  if (single.seconds === Infinity) return { ...team, reason: `${pieces(team)}, since it is too large for any one` };
  if (team.seconds < Math.min(share * single.seconds, single.seconds - saving))
    return { ...team, reason: `${pieces(team)}, and need about ${together}, against ${apart} on ${label} alone` };
  const verdict = team.seconds > single.seconds ? 'be slower' : 'save too little';
  const labels = team.candidates.map(({ instance }) => instance.label).join(' and ');
  return {
    ...single,
    reason: `splitting it would ${verdict}: about ${together} on ${labels}, against ${apart} on ${label} alone`,
  };
}
