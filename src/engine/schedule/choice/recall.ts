/** Finds the devices of a resumed job again. */
import type { Workload } from '../../../core/experiment/launch-groups';
import type { DeviceInfo } from '../../../core/messages';
import { instancesOf } from '../devices/instances';
import type { Engine } from '../engine';
import type { JournalChoice } from '../../store/journal';
import { chooseForJob, type JobChoice } from './job';

/** Chooses the recorded devices that still exist, or the fastest device if none does. */
export async function recallDevices(
  engine: Engine,
  { choice, threads }: JournalChoice,
  work: Workload,
  notice: (message: string) => void,
): Promise<JobChoice> {
  const { devices } = engine;
  const gpus = choice.devices.some(({ kind }) => kind === 'gpu') ? await devices.gpus() : [];
  // A card's number changes when another comes or goes.
  const find = ({ id, kind, name }: DeviceInfo): DeviceInfo | undefined => {
    const alike = kind === 'cpu' ? [devices.cpu] : gpus.filter((gpu) => gpu.name === name);
    return (
      alike.find((device) => device.id === id) ?? (choice.devices.some(sameAs(alike.at(0))) ? undefined : alike[0])
    );
  };
  const found = choice.devices.map(find);
  const sameCpu = instancesOf(devices, choice.devices).every(
    (instance) => instance.device.kind !== 'cpu' || instance.device.name === devices.cpuOn(instance.threads).name,
  );
  if (sameCpu && threads === devices.threads && found.every((device, i) => device?.id === choice.devices[i].id))
    return choice;

  const ids = found.flatMap((device) => device?.id ?? []);
  const gone = new Set(choice.devices.filter((_, i) => !found[i]).map(({ id, name }) => `${id}, ${name}`));
  for (const name of gone)
    notice(
      `${name}: it is no longer there. Another device goes on, so the last digits may differ from an unbroken run.`,
    );
  const next = await chooseForJob(engine, ids.length > 0 ? ids.join() : 'auto', work);
  return gone.size > 0 ? next : { ...next, reason: choice.reason };
}

const sameAs =
  (device?: DeviceInfo) =>
  ({ id, name }: DeviceInfo): boolean =>
    id === device?.id && name === device.name;
