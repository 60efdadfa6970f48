import type { Duplex } from 'node:stream';
import type { MessagePort, Worker } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import { Packr } from 'msgpackr/pack';
import { Unpackr } from 'msgpackr/unpack';
import { readFrames, writeFrame } from './frames';
import type { HostApi, HostEvents } from './protocol';

export interface Channel {
  post: (message: unknown) => void;
  on: (listener: (message: unknown) => void) => void;
}

export const portChannel = (port: MessagePort | Worker): Channel => ({
  post: (message) => port.postMessage(message),
  on: (listener) => port.on('message', listener),
});

/**
 * Messages over a pipe, each as a length and MessagePack. Node's own binary channel needs one V8 version
 * at both ends, and Electron's differs from that of the Node which runs a GPU.
 */
export function pipeChannel(pipe: Duplex): Channel {
  const options = { moreTypes: true, useRecords: false };
  const [packer, unpacker] = [new Packr(options), new Unpackr(options)];
  return {
    post: (message) => writeFrame(pipe, packer.pack(message)),
    on: (listener) => readFrames(pipe, (body) => listener(unpacker.unpack(body))),
  };
}

/** Serves a host's calls. `create` gets the means to send events. */
export function serve(channel: Channel, create: (events: HostEvents) => HostApi): void {
  const api = create({
    progress: (...args) => void engine.progress.asEvent(...args),
    notice: (...args) => void engine.notice.asEvent(...args),
    letter: (letter) => void engine.letter.asEvent(letter),
    frame: (frame) => void engine.frame.asEvent(frame),
    liveFailed: (message) => void engine.liveFailed.asEvent(message),
  });
  const engine: BirpcReturn<HostEvents, HostApi> = createBirpc(api, { ...channel, timeout: -1 });
}
