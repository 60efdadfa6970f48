/** Chooses the devices of a job, which may share its only point. */
import { pointCount, type Workload } from '../../../core/experiment/launch-groups';
import type { Division } from '../../../core/experiment/model';
import type { DeviceChoice } from '../../../core/messages';
import { forecastWorkload } from '../../../core/study/studies';
import { instancesOf, labelled } from '../devices/instances';
import { Estimator, groupSeconds, type CostedDevices } from '../estimate/estimator';
import type { DeviceUse } from './fastest';
import { chooseDevices, devicesNamed } from './request';
import { decideSharing, type SharingMode } from './sharing';

/** The journal stores these keys. */
export interface JobChoice extends DeviceChoice {
  /** Present if the devices are a process group that shares one point. */
  shared?: { sharing: { division: Division }; mode: SharingMode };
}

/** `request` is auto, all, or ids with commas between. */
export async function chooseForJob(
  engine: CostedDevices,
  request: string,
  work: Workload,
  use: DeviceUse = 'job',
): Promise<JobChoice> {
  const { devices, costs } = engine;
  const usual = await chooseDevices(engine, request, forecastWorkload(work), use);
  if (pointCount(work) > 1 || work.experiment.study) return usual;
  const { model, settings } = work.experiment;
  const mode = request === 'auto' || request === 'all' ? request : 'listed';
  const measured = costs.knowsGpus(model.calibration) ? await costs.gpus(model.calibration) : [];
  const offered =
    mode === 'auto' ? [...measured.map(({ device }) => device), devices.cpu] : await devicesNamed(devices, request);
  const able = offered.filter(({ kind }) => kind === 'cpu' || settings.precision === 'f32');
  if (able.length < 2) return usual;

  const estimator = Estimator.of(engine, work);
  const instances = instancesOf(devices, estimator.sideBySide(able));
  // Instances of one device share evenly, so they need no measuring.
  if (mode !== 'listed' || able.some(({ id }) => id !== able[0].id)) await estimator.measure(able);
  const { ranks, division, reason } = decideSharing(work, estimator.ranks(instances), mode);
  const chosen = ranks.map(({ instance }) => instance.device);
  if (division) return { devices: chosen, reason, shared: { sharing: { division }, mode } };
  if (mode === 'auto') return { ...usual, reason: `${usual.reason}; ${reason}` };
  // A CPU that works alone takes all its threads.
  return { devices: chosen[0].kind === 'cpu' ? [devices.cpu] : chosen, reason };
}

/** Says which devices a job would run on, and how long they would take with their start-up. It may measure them. */
export async function estimateJob(
  engine: CostedDevices,
  request: string,
  work: Workload,
): Promise<DeviceChoice & { seconds: number }> {
  const { devices, reason, shared } = await chooseForJob(engine, request, work, 'estimate');
  const estimator = Estimator.of(engine, forecastWorkload(work));
  await estimator.measure(devices);
  const { steps } = work.launchGroups[0].resources;
  const seconds = shared
    ? groupSeconds(steps, estimator.ranks(instancesOf(engine.devices, devices)), shared.sharing.division)
    : estimator.pool(devices).seconds;
  return { devices: labelled(devices), reason, seconds };
}
