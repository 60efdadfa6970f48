import { whyUnreachable } from '../../engine/schedule/devices/same-name';
import { table, withEngine } from '../context';

export function devices(): Promise<void> {
  return withEngine(undefined, async (engine) => {
    const found = await engine.devices.list();
    const rows = found.map(({ id, kind, name, software }) => [
      id,
      kind,
      name + (software ? ' (software: slow, never chosen by auto)' : ''),
    ]);
    const { gpuTrouble, unreachable } = engine.devices;
    const hidden = unreachable.map(({ id, kind, name }) => [id, kind, `${name} (cannot be used)`]);
    console.log(table([['id', 'kind', 'name'], ...rows, ...hidden]));
    for (const gpu of unreachable) console.error(`${gpu.id} cannot be used: ${whyUnreachable(gpu)}.`);
    if (found.length === 1)
      console.error(`No WebGPU adapter was found${gpuTrouble ? ` (${gpuTrouble})` : ''}. Everything runs on the CPU.`);
  });
}
