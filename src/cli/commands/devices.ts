import { table, withSession } from '../context';

export async function devices(): Promise<void> {
  const warnings: string[] = [];
  const found = await withSession(undefined, (session) =>
    session.devices({ onWarning: (text) => warnings.push(text) }),
  );
  const rows = found.map(({ id, kind, name, software, unusable }) => [
    id,
    kind,
    name + (unusable ? ' (cannot be used)' : software ? ' (software: slow, never chosen by auto)' : ''),
  ]);
  console.log(table([['id', 'kind', 'name'], ...rows]));
  for (const { id, unusable } of found) if (unusable) console.error(`${id} cannot be used: ${unusable}.`);
  if (found.every(({ kind, unusable }) => kind === 'cpu' || unusable))
    console.error(warnings.at(0) ?? 'No WebGPU adapter was found. Everything runs on the CPU.');
}
