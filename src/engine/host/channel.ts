import type { Duplex } from 'node:stream';
import type { MessagePort, Worker } from 'node:worker_threads';
import { Packr } from 'msgpackr/pack';
import { Unpackr } from 'msgpackr/unpack';
import { readFrames, writeFrame } from './frames';

export interface RpcChannel {
  post: (message: unknown) => void;
  on: (listener: (message: unknown) => void) => void;
}

export const portChannel = (port: MessagePort | Worker): RpcChannel => ({
  post: (message) => port.postMessage(message),
  on: (listener) => port.on('message', listener),
});

/**
 * Sends messages over a pipe, each as a length and MessagePack. Node's own binary channel needs one V8 version at both
 * ends, and Electron's differs from that of the Node which runs a GPU.
 */
export function pipeChannel(pipe: Duplex): RpcChannel {
  const options = { moreTypes: true, useRecords: false };
  const packer = new Packr(options);
  const unpacker = new Unpackr(options);
  return {
    post: (message) => writeFrame(pipe, packer.pack(message)),
    on: (listener) => readFrames(pipe, (body) => listener(unpacker.unpack(body))),
  };
}
