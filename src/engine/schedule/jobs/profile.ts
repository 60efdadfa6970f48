/** The profile of a job, and its files among the results. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../../core/problem';
import { profileOf, type RunProfile } from '../../../core/profile/profile';
import { PROFILE_FILE, reportOf, summaryOf, TRACE_FILE, traceOf } from '../../../core/profile/report';
import type { KnownPeaks, Report } from '../../../core/profile/report';
import type { Devices } from '../devices/devices';
import type { DeviceInstance } from '../devices/instances';
import type { FinishedLaunch } from '../../store/launch';
import { jsonText } from '../../store/record';
import { now } from '../../trace/clock';
import { freshPeaks, knownPeaks } from '../devices/peaks';

/** Call this as soon as the job's files have been written. */
export function profileOfJob(
  launches: Pick<FinishedLaunch, 'device' | 'records'>[],
  instances: DeviceInstance[],
): RunProfile {
  const sources = launches.flatMap((launch) =>
    (launch.records ?? []).flatMap((record) => {
      const label = record.device ?? launch.device;
      const device = instances.find((instance) => instance.label === label)?.device;
      return device ? { label, device, record } : [];
    }),
  );
  return profileOf(sources, now());
}

/**
 * Measures the peaks that are not known. Results are worth more than a profile, so a failure here is only a warning.
 */
export async function reportOfJob(
  devices: Devices,
  profile: RunProfile,
  notice: (message: string) => void,
): Promise<Report> {
  const peaks: KnownPeaks = {};
  for (const { device } of profile.devices) {
    try {
      peaks[device.name] ??= knownPeaks(device) ?? (await freshPeaks(devices, device));
    } catch (error) {
      notice(`The peaks of ${device.name} could not be measured: ${messageOf(error)}`);
    }
  }
  return reportOf(profile, peaks);
}

export async function writeReport(report: Report, folder: string): Promise<void> {
  await writeFile(join(folder, TRACE_FILE), traceOf(report));
  await writeFile(join(folder, PROFILE_FILE), jsonText(summaryOf(report)));
}
