/** The plain Node process that is one GPU. It ends when its pipe to the engine closes. */
import { Socket } from 'node:net';
import { present } from '../../core/assert';
import { listAdapters, openAdapter } from '../backend/gpu/adapters';
import type { GpuBackend } from '../backend/gpu/backend';
import { pipeChannel } from '../host/channel';
import { createHost, serveHost } from '../host/host';
import type { GpuHostApi } from '../host/protocol';
import { ENDING_SIGNALS } from '../system/signals';

const pipe = new Socket({ fd: 3 });
pipe.on('close', () => process.exit(0)).on('error', () => process.exit(0));
// A terminal or a scheduler signals every process of a run, and it is for the engine to decide what stops.
for (const signal of ENDING_SIGNALS) process.on(signal, () => undefined);

let backend: GpuBackend | undefined;

serveHost(pipeChannel(pipe), (events): GpuHostApi => ({
  ...createHost(() => present(backend, 'an open GPU'), events),
  adapters: listAdapters,
  async open(adapter) {
    backend = await openAdapter(adapter);
    void backend.device.lost.then(({ message }) => {
      console.error(`The device was lost: ${message}`);
      process.exit(1);
    });
  },
}));
