/** What the performance panel shows. */
import { create } from 'zustand';
import { SIZE_BENCHMARKS } from '../../../core/models';
import { profileOf, type RunProfile } from '../../../core/profile/profile';
import { traceOf, type KnownPeaks, type Report } from '../../../core/profile/report';
import { sizesCsv, type SizeTiming } from '../../../core/profile/sizes';
import { saveFile } from '../../plots/saving';
import { call, on } from '../../state/bridge';
import { useDocument } from '../../state/document';
import { fallsShort, useFeed, useLive } from '../../state/live';
import { csvStyle } from '../../state/preferences';

interface PerformanceState {
  shown: 'live' | 'job' | 'sizes';
  live?: RunProfile;
  /** The last sweep or export. */
  job?: { name: string; profile: RunProfile };
  peaks: KnownPeaks;
  measuring: boolean;
  problem: string;
  timings: SizeTiming[];
}

export const usePerformance = create<PerformanceState>(() => ({
  shown: 'live',
  peaks: {},
  measuring: false,
  problem: Object.keys(SIZE_BENCHMARKS)[0],
  timings: [],
}));

/** Pauses the live run during a measurement, which it would spoil. */
async function measure(work: () => Promise<unknown>): Promise<void> {
  if (usePerformance.getState().measuring) return;
  const { playing } = useLive.getState();
  usePerformance.setState({ measuring: true });
  if (playing) useLive.setState({ playing: false });
  try {
    await work();
  } finally {
    usePerformance.setState({ measuring: false });
    if (playing) useLive.setState({ playing });
  }
}

const addPeaks = (found: KnownPeaks): void =>
  usePerformance.setState(({ peaks }) => ({ peaks: { ...peaks, ...found } }));

export const measurePeaks = (names: string[]): Promise<void> =>
  measure(async () => addPeaks(await call('peaks', { names, fresh: true })));

export async function recallPeaks(names: string[]): Promise<void> {
  addPeaks(await call('peaks', { names, fresh: false }));
}

export function measureSizes(): Promise<void> {
  const { problem, timings } = usePerformance.getState();
  return measure(() => {
    usePerformance.setState({ timings: timings.filter((timing) => timing.problem !== problem) });
    return call('timeSizes', problem);
  });
}

export function saveSizes(timings: SizeTiming[]): Promise<boolean> {
  const plain = sizesCsv(timings);
  const semicolons = csvStyle() === 'semicolon';
  return saveFile('sizes', 'csv', semicolons ? plain.replaceAll(',', ';').replaceAll('.', ',') : plain);
}

export const saveTrace = (report: Report): Promise<boolean> => saveFile('trace', 'json', traceOf(report));

on('sizeTiming', (timing) => usePerformance.setState(({ timings }) => ({ timings: [...timings, timing] })));
on('profile', ({ kind, profile }) => usePerformance.setState({ job: { name: `Last ${kind}`, profile } }));

useFeed.subscribe(({ frame, choice }, before) => {
  const device = choice?.devices[0];
  if (device?.id !== before.choice?.devices[0].id) usePerformance.setState({ live: undefined });
  if (!device || !frame?.records || frame === before.frame) return;
  const { speed } = useLive.getState();
  const profile = profileOf(frame.records.map((record) => ({ label: device.id, device, record })));
  usePerformance.setState({ live: { ...profile, paced: speed !== null && !fallsShort(frame, speed) } });
});
useDocument.subscribe((now, before) => {
  if (now.generation !== before.generation) usePerformance.setState({ live: undefined });
});
