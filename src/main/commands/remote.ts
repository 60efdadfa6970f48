import { z } from 'zod';
import type { RemoteCommands } from '../../core/bridge/remote';
import { ARGUMENT, type CommandTable } from '../bridge';
import type { Machines } from '../machines';
import { SSH_TARGET, sshHosts } from '../remembered';

const { none } = ARGUMENT;

export const remoteCommands = (machines: Machines): CommandTable<RemoteCommands> => ({
  remoteStatus: { takes: none, run: () => machines.remote?.connector.status ?? null },
  recentHosts: { takes: none, run: () => sshHosts.read().recent },
  connectRemote: { takes: z.tuple([SSH_TARGET]), run: (target) => machines.connect(target) },
  answerSsh: { takes: z.tuple([z.string().max(1000)]), run: (answer) => machines.remote?.connector.answer(answer) },
  disconnectRemote: { takes: none, run: () => machines.disconnect() },
});
