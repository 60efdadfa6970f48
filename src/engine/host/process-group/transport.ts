/**
 * Messages between the hosts that share a point. The engine passes on a short letter. A long message goes through a
 * file, so that no bulk data crosses the engine's thread, and neither host waits for the other to stop computing.
 */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Packr } from 'msgpackr/pack';
import { Unpackr } from 'msgpackr/unpack';
import type { Channel } from '../channel';
import type { HaloTransport } from '../../solver';
import type { Timeline } from '../../trace/timeline';

export interface Letter {
  team: string;
  from: number;
  to: number;
  /** A remote call or its answer, or edges with the bytes of one value. */
  kind: 'call' | 4 | 8;
  /** The message, or the name of its file. */
  body: Uint8Array | string;
}

const LONG_BYTES = 2 ** 14;
const OPTIONS = { moreTypes: true, useRecords: true };

/** One host's end of a team's messages. A team is named by the folder that holds its files. */
export class Mail implements HaloTransport {
  private readonly listeners = new Map<number, (message: unknown) => void>();
  private readonly arrived: Letter[] = [];
  private wake = (): void => undefined;
  private closed = false;
  private files = 0;

  constructor(
    private readonly team: string,
    private readonly index: number,
    private readonly timeline: Timeline,
    private readonly dispatch: (letter: Letter) => void,
  ) {}

  /** For remote calls. */
  channel(peer: number): Channel {
    return {
      post: (message) => this.write(peer, 'call', new Packr(OPTIONS).pack(message)),
      on: (listener) => this.listeners.set(peer, listener),
    };
  }

  deliver(letter: Letter): void {
    if (letter.kind === 'call') this.listeners.get(letter.from)?.(new Unpackr(OPTIONS).unpack(this.read(letter)));
    else this.arrived.push(letter);
    this.wake();
  }

  send(peer: number, { buffer, byteOffset, byteLength, BYTES_PER_ELEMENT }: Float32Array | Float64Array): void {
    const bytes = new Uint8Array(buffer, byteOffset, byteLength);
    this.timeline.during('transfer', () => this.write(peer, BYTES_PER_ELEMENT === 4 ? 4 : 8, bytes));
  }

  async receive(peer: number): Promise<Float32Array | Float64Array> {
    const find = (): number => this.arrived.findIndex(({ from }) => from === peer);
    while (find() < 0) {
      if (this.closed) throw new Error('the devices no longer share this point');
      await this.timeline.until('wait', () => new Promise<void>((resolve) => (this.wake = resolve)));
    }
    const [letter] = this.arrived.splice(find(), 1);
    return this.timeline.during('transfer', () => {
      const bytes = this.read(letter);
      const { buffer, byteOffset, length } = bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
      const type = letter.kind === 4 ? Float32Array : Float64Array;
      return new type(buffer as ArrayBuffer, byteOffset, length / type.BYTES_PER_ELEMENT);
    });
  }

  close(): void {
    this.closed = true;
    this.wake();
  }

  private write(to: number, kind: Letter['kind'], bytes: Uint8Array): void {
    if (this.closed) return;
    const { team, index: from } = this;
    const body = bytes.length < LONG_BYTES ? new Uint8Array(bytes) : `${from}-${this.files++}`;
    if (typeof body === 'string') writeFileSync(join(team, body), bytes);
    this.dispatch({ team, from, to, kind, body });
  }

  private read({ body }: Letter): Uint8Array {
    if (typeof body !== 'string') return body;
    const bytes = readFileSync(join(this.team, body));
    rmSync(join(this.team, body));
    return bytes;
  }
}
