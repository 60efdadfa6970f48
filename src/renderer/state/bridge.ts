import type { Bridge, BridgeCommands } from '../../core/bridge';

const { spikewave } = window as unknown as { spikewave: Bridge };

export async function call<Name extends keyof BridgeCommands>(
  name: Name,
  ...args: Parameters<BridgeCommands[Name]>
): Promise<ReturnType<BridgeCommands[Name]>> {
  const reply = await spikewave.call(name, ...args);
  if ('error' in reply) throw new Error(reply.error);
  return reply.value;
}

export const on: Bridge['on'] = (name, listener) => spikewave.on(name, listener);
