import type { Bridge, Commands } from '../../core/bridge';

const { spikewave } = window as unknown as { spikewave: Bridge };

export async function call<Name extends keyof Commands>(
  name: Name,
  ...args: Parameters<Commands[Name]>
): Promise<ReturnType<Commands[Name]>> {
  const reply = await spikewave.call(name, ...args);
  if ('error' in reply) throw new Error(reply.error);
  return reply.value;
}

export const on: Bridge['on'] = (name, listener) => spikewave.on(name, listener);
