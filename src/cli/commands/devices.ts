import { table, withEngine } from '../context';

export function devices(): Promise<void> {
  return withEngine(undefined, async (engine) => {
    const found = await engine.devices.list();
    const rows = found.map(({ id, kind, name, software }) => [
      id,
      kind,
      name + (software ? ' (software: slow, never chosen by auto)' : ''),
    ]);
    console.log(table([['id', 'kind', 'name'], ...rows]));
    const { gpuTrouble } = engine.devices;
    if (found.length === 1)
      console.error(`No WebGPU adapter was found${gpuTrouble ? ` (${gpuTrouble})` : ''}. Everything runs on the CPU.`);
  });
}
