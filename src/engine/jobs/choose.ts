/** Chooses the devices of a job, which may share its only point. */
import { largestShape, pointCount, type Workload } from '../../core/experiment/shapes';
import type { Choice, DeviceInfo } from '../../core/messages';
import { cpuRoom } from '../cpu/room';
import { chooseDevices, devicesNamed, together } from '../devices/choose';
import { seatsOf } from '../devices/seats';
import { guessCost, launchSeconds } from '../devices/speed';
import type { Engine } from '../engine';
import { decideSharing, devicesOf, type Candidate, type Mode, type Sharing } from '../team/sharing';

export interface JobChoice extends Choice {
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
  const { yardstick } = work.experiment.model;
  const { outline } = largestShape(work);
  const alike = mode === 'listed' && listed.every(({ id }) => id === listed[0].id);
  const candidates: Candidate[] = [];
  for (const seat of seatsOf(devices, together(devices, costs, listed, work))) {
    const guess = costs.known(seat, yardstick) ?? guessCost(yardstick, seat);
    const cost = alike ? guess : await costs.of(seat, yardstick).catch(() => guess);
    // Openings of one GPU take turns on it.
    const openings = seat.device.kind === 'gpu' ? listed.filter(({ id }) => id === seat.device.id).length : 1;
    candidates.push({
      seat,
      speed: outline.steps / launchSeconds(yardstick, cost, seat.threads, outline, 1) / openings,
      floor: outline.weight * cost.step,
      startup: devices.isOpen(seat.device) ? 0 : cost.startup,
      room: seat.device.kind === 'cpu' ? cpuRoom() / outline.memoryBytes : Infinity,
    });
  }
  return candidates;
}

/** `request` is auto, all, or ids with commas between. */
export async function chooseForJob(engine: Engine, request: string, work: Workload): Promise<JobChoice> {
  const { devices, costs } = engine;
  const usual = await chooseDevices(devices, costs, request, work);
  if (pointCount(work) > 1) return usual;
  const { model, settings } = work.experiment;
  const mode = request === 'auto' || request === 'all' ? request : 'listed';
  const measured = costs.knowsGpus(model.yardstick) ? await costs.gpus(model.yardstick) : [];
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
