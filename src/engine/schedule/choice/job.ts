/** Chooses the devices of a job, which may share its only point. */
import { largestLaunchGroup, pointCount, type Workload } from '../../../core/experiment/launch-groups';
import type { DeviceChoice, DeviceInfo } from '../../../core/messages';
import { forecastWorkload } from '../../../core/study/studies';
import { freeCpuMemory } from '../../system/memory';
import { chooseDevices, devicesNamed, together } from './request';
import { instancesOf } from '../devices/instances';
import { guessCost, launchSeconds } from '../estimate/device-model';
import type { Engine } from '../engine';
import { decideSharing, devicesOf, type Candidate, type Mode, type Sharing } from './sharing';

export interface JobChoice extends DeviceChoice {
  /** Present if the devices share one point. */
  shared?: { sharing: Sharing; mode: Mode };
}

/** Devices that are all alike share evenly, so they need no measuring. One that cannot be measured is left to fail in the run. */
async function candidatesOf(
  { devices, costs }: Engine,
  listed: DeviceInfo[],
  work: Workload,
  mode: Mode,
): Promise<Candidate[]> {
  const { calibration } = work.experiment.model;
  const { resources } = largestLaunchGroup(work);
  const alike = mode === 'listed' && listed.every(({ id }) => id === listed[0].id);
  const candidates: Candidate[] = [];
  for (const instance of instancesOf(devices, together(devices, costs, listed, work))) {
    const guess = costs.known(instance, calibration) ?? guessCost(calibration, instance);
    const cost = alike ? guess : await costs.of(instance, calibration).catch(() => guess);
    // Openings of one GPU take turns on it.
    const openings = instance.device.kind === 'gpu' ? listed.filter(({ id }) => id === instance.device.id).length : 1;
    candidates.push({
      instance,
      speed: resources.steps / launchSeconds(calibration, cost, instance.threads, resources, 1) / openings,
      floor: resources.weight * cost.step,
      startup: devices.isOpen(instance.device) ? 0 : cost.startup,
      room: instance.device.kind === 'cpu' ? freeCpuMemory() / resources.memoryBytes : Infinity,
    });
  }
  return candidates;
}

/** `request` is auto, all, or ids with commas between. */
export async function chooseForJob(engine: Engine, request: string, work: Workload): Promise<JobChoice> {
  const { devices, costs } = engine;
  const usual = await chooseDevices(devices, costs, request, forecastWorkload(work));
  if (pointCount(work) > 1 || work.experiment.study) return usual;
  const { model, settings } = work.experiment;
  const mode = request === 'auto' || request === 'all' ? request : 'listed';
  const measured = costs.knowsGpus(model.calibration) ? await costs.gpus(model.calibration) : [];
  const offered =
    mode === 'auto' ? [...measured.map(({ device }) => device), devices.cpu] : await devicesNamed(devices, request);
  const able = offered.filter(({ kind }) => kind === 'cpu' || settings.precision === 'f32');
  if (able.length < 2) return usual;

  const sharing = decideSharing(work, await candidatesOf(engine, able, work, mode), mode);
  if (mode === 'auto' && !sharing.division) return { ...usual, reason: `${usual.reason}; ${sharing.reason}` };
  return {
    devices: devicesOf(devices, sharing),
    reason: sharing.reason,
    shared: sharing.division && { sharing, mode },
  };
}
