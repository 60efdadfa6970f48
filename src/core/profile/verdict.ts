/** Names what limits a device. docs/profiling.md gives the same rules in words. */
import { formatCount, formatNumber, formatQuantity } from '../format';
import type { Figures, OfPeak } from './figures';
import type { DeviceProfile } from './profile';
import type { Peaks } from './record';

export type Bottleneck =
  | 'too little work'
  | 'launches'
  | 'transfers'
  | 'memory'
  | 'arithmetic'
  | 'recording'
  | 'another device'
  | 'another run'
  | 'the speed setting';

export interface ProfileVerdict {
  /** The bottleneck. It is left out if only the device's peaks, which are not yet measured, could name it. */
  limit?: Bottleneck;
  sentence: string;
}

/** A device that computes for less of the time than this is limited by whatever keeps it from computing. */
const BUSY = 0.5;
/** At this share of a peak, nothing else can be costing more. */
const NEAR_PEAK = 0.5;
/** A real launch costs more than an empty one, so launches count as the limit from a share somewhat below half. */
const LAUNCH_BOUND = 0.4;
const FULL = 0.6;
/** Measured peaks are uncertain, so a rate counts as past its peak only beyond this ratio. */
const PAST_PEAK = 1.1;

export function percent(share: number): string {
  return share > 0 && share < 0.005 ? '<1%' : `${formatCount(100 * share)}%`;
}

const because = (limit: Bottleneck, reason: string): ProfileVerdict => ({
  limit,
  sentence: `The limit is ${limit}: ${reason}.`,
});

function idleVerdict({ shares, hasPeers, allWait }: Figures): ProfileVerdict {
  const { setup, transfer, record, issue, wait, write, other, discarded, idle } = shares;
  // Unrecorded time counts as waiting if the device has peers, and otherwise as gaps between batches.
  const [waiting, gaps] = hasPeers ? [idle, 0] : [0, idle];
  const causes: [number, Bottleneck, string][] = [
    [setup, 'too little work', 'setting up takes'],
    [transfer, 'transfers', 'copying takes'],
    [record, 'recording', 'the device waits for its host to store results for'],
    [write, 'recording', 'writing the files after the solve takes'],
    [issue + gaps, 'launches', 'the gaps between batches take'],
    allWait
      ? [wait + waiting, 'transfers', 'every device waits for edges on their way, this one for']
      : [wait + waiting, 'another device', 'this one waits or is idle for'],
    [discarded, 'another device', 'work that was called off and shared out anew takes'],
    [other, 'another run', 'it has the device for'],
  ];
  const [share, limit, what] = causes.reduce((most, cause) => (cause[0] > most[0] ? cause : most));
  return because(limit, `${what} ${percent(share)} of the time, and computing gets ${percent(shares.compute)}`);
}

function busyVerdict(
  { kind, breadth, launchesPerSecond, isResident }: Figures,
  peaks: Peaks,
  ofPeak: OfPeak,
): ProfileVerdict {
  const { mainMemory, arithmetic } = ofPeak;
  if (Math.max(mainMemory, arithmetic) < NEAR_PEAK) {
    // The CPU's launches fall between its spans of computing.
    if (kind === 'gpu' && ofPeak.launches >= LAUNCH_BOUND) {
      const [each, empty] = [1 / launchesPerSecond, peaks.launchSeconds].map((time) => formatQuantity(time, 's', 2));
      return because('launches', `a dispatch lasts ${each}, and one that does nothing takes ${empty}`);
    }
    if (ofPeak.breadth < FULL) {
      const reason =
        kind === 'cpu'
          ? `it keeps ${formatNumber(breadth, 2)} of ${peaks.breadth} threads busy`
          : `it runs ${formatCount(breadth)} invocations at once, and about ${formatCount(Number(peaks.breadth.toPrecision(2)))} would fill this GPU`;
      return because('too little work', reason);
    }
  }
  const moves = percent(mainMemory);
  const computes = percent(arithmetic);
  // Far from both peaks, the time goes to latency and to uncounted instructions. Resident state never waits for memory.
  const near = Math.max(mainMemory, arithmetic) >= NEAR_PEAK / 2;
  const verdict =
    mainMemory > arithmetic && (near || !isResident)
      ? because(
          'memory',
          `main memory works at ${moves} of its peak${mainMemory > PAST_PEAK ? ', with the help of caches' : ''}, and arithmetic at ${computes}`,
        )
      : because('arithmetic', `it runs at ${computes} of its peak, and main memory at ${moves}`);
  return near ? verdict : { ...verdict, sentence: verdict.sentence.replace('The limit', 'The nearest limit') };
}

export function verdictOf(figures: Figures): ProfileVerdict {
  const { shares, peaks, ofPeak } = figures;
  if (figures.paced)
    return because(
      'the speed setting',
      `the run keeps up with it by computing for ${percent(shares.compute)} of the time`,
    );
  if (shares.compute < BUSY) return idleVerdict(figures);
  if (peaks && ofPeak) return busyVerdict(figures, peaks, ofPeak);
  return {
    sentence: `The device computes for ${percent(shares.compute)} of the time, and its peaks must be measured to say what limits that.`,
  };
}

/** Gives the caveats that a reader needs in order not to be misled by the figures. */
export function notesOf(
  { device, timestamps, counts }: DeviceProfile,
  { ofPeak, paced, isResident }: Figures,
): string[] {
  const { bytes, mainMemoryBytes, doubleFlops } = counts;
  const tiled = mainMemoryBytes < 0.9 * bytes;
  const nearest = device.kind === 'gpu' ? 'registers' : 'the nearest cache';
  return [
    paced && "Run flat out to find the device's own limit.",
    device.kind === 'gpu' &&
      (timestamps
        ? "Timed by the GPU's own timestamps."
        : 'Timed by the host, without GPU timestamps: good to about 1 ms a submission, and copies on the GPU count as compute.'),
    device.software && 'This GPU is emulated on the CPU.',
    isResident && `State stays in ${nearest} for a whole batch, so almost nothing moves.`,
    tiled && mainMemoryBytes === 0 && "The grid fits in cache, so its bytes may pass main memory's rate.",
    tiled &&
      mainMemoryBytes > 0 &&
      `The grid is stepped while it is in cache, so at most ${percent(mainMemoryBytes / bytes)} of these bytes reach main memory, and their rate may pass its peak.`,
    !tiled &&
      ofPeak &&
      ofPeak.memory > PAST_PEAK &&
      "Caches serve some of these bytes, so their rate passes main memory's.",
    ofPeak &&
      ofPeak.arithmetic > PAST_PEAK &&
      'The peaks seem to have been measured on a busy machine. Measure them again.',
    doubleFlops > 0 && 'The peak of arithmetic in float64 is taken as half that in float32.',
  ].filter((note) => typeof note === 'string');
}
