/**
 * Messages between the ranks of a process group. The engine forwards each one. A long message goes through a file, so
 * that no bulk data crosses the engine's thread, and neither host waits for the other to stop computing.
 */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Packr } from 'msgpackr/pack';
import { Unpackr } from 'msgpackr/unpack';
import type { HaloTransport } from '../../solver';
import type { Timeline } from '../../trace/timeline';
import type { RpcChannel } from '../channel';
import type { GroupMessage } from '../protocol';

const LONG_BYTES = 2 ** 14;
const OPTIONS = { moreTypes: true, useRecords: true };

export const GROUP_CLOSED = 'the devices no longer share this point';

/** One rank's end of a process group's messages. `group` is the folder that holds their files. */
export class GroupTransport implements HaloTransport {
  private readonly listeners = new Map<number, (message: unknown) => void>();
  private readonly arrived: GroupMessage[] = [];
  private wake = (): void => undefined;
  private closed = false;
  private files = 0;

  constructor(
    private readonly group: string,
    private readonly index: number,
    private readonly timeline: Timeline,
    private readonly forward: (message: GroupMessage) => void,
  ) {}

  /** Returns the channel for remote calls to another rank. */
  channel(peer: number): RpcChannel {
    return {
      post: (message) => this.write(peer, 'call', new Packr(OPTIONS).pack(message)),
      on: (listener) => this.listeners.set(peer, listener),
    };
  }

  deliver(message: GroupMessage): void {
    if (message.kind === 'call') this.listeners.get(message.from)?.(new Unpackr(OPTIONS).unpack(this.read(message)));
    else this.arrived.push(message);
    this.wake();
  }

  send(peer: number, { buffer, byteOffset, byteLength, BYTES_PER_ELEMENT }: Float32Array | Float64Array): void {
    const bytes = new Uint8Array(buffer, byteOffset, byteLength);
    this.timeline.during('transfer', () => this.write(peer, BYTES_PER_ELEMENT === 4 ? 4 : 8, bytes));
  }

  async receive(peer: number): Promise<Float32Array | Float64Array> {
    const find = (): number => this.arrived.findIndex(({ from }) => from === peer);
    while (find() < 0) {
      if (this.closed) throw new Error(GROUP_CLOSED);
      await this.timeline.until('wait', () => new Promise<void>((resolve) => (this.wake = resolve)));
    }
    const [message] = this.arrived.splice(find(), 1);
    return this.timeline.during('transfer', () => {
      const bytes = this.read(message);
      const { buffer, byteOffset, length } = bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
      const type = message.kind === 4 ? Float32Array : Float64Array;
      return new type(buffer as ArrayBuffer, byteOffset, length / type.BYTES_PER_ELEMENT);
    });
  }

  close(): void {
    this.closed = true;
    this.wake();
  }

  private write(to: number, kind: GroupMessage['kind'], bytes: Uint8Array): void {
    if (this.closed) return;
    const { group, index: from } = this;
    const body = bytes.length < LONG_BYTES ? new Uint8Array(bytes) : `${from}-${this.files++}`;
    if (typeof body === 'string') writeFileSync(join(group, body), bytes);
    this.forward({ group, from, to, kind, body });
  }

  private read({ body }: GroupMessage): Uint8Array {
    if (typeof body !== 'string') return body;
    const bytes = readFileSync(join(this.group, body));
    rmSync(join(this.group, body));
    return bytes;
  }
}
