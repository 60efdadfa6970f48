/** Fits live frames to a link, by the window's receipts. It is told the time, in milliseconds. */
import type { Packing } from '../frame-packing';
import type { FrameReceipt } from '../protocol';

/** A frame that would take longer than this to send is rounded and compressed, and rounded further beyond the second. */
const FINE_BEYOND_MS = 25;
const COARSE_BEYOND_MS = 150;
const FINE_BITS = 14;
const COARSE_BITS = 10;
/** This bounds the frames that a window still draws after a pause. */
const MAX_IN_FLIGHT = 4;

export class FramePacer {
  /** The first guess is 2 MB/s. */
  private msPerByte = 1 / 2000;
  private roundTripMs = 0;
  private inFlight: { id: number; bytes: number; sentAt: number }[] = [];
  private lastId = 0;

  /** A frame of a run that stands still is exact, since the user may read values from it or export it. */
  packingFor(bytes: number, playing: boolean): Packing {
    const ms = bytes * this.msPerByte;
    if (ms <= FINE_BEYOND_MS) return 'none';
    if (!playing) return 'lossless';
    return ms <= COARSE_BEYOND_MS ? FINE_BITS : COARSE_BITS;
  }

  /** Gives the frame's id. */
  sent(bytes: number, now: number): number {
    this.inFlight.push({ id: ++this.lastId, bytes, sentAt: now });
    return this.lastId;
  }

  /** A receipt also stands for all earlier frames. */
  drawn({ id, heldMs, roundTripMs }: FrameReceipt, now: number): void {
    const frame = this.inFlight.find((sent) => sent.id === id);
    this.inFlight = this.inFlight.filter((sent) => sent.id > id);
    this.roundTripMs = roundTripMs;
    if (!frame) return;
    const sendingMs = Math.max(now - frame.sentAt - heldMs - roundTripMs, 0);
    this.msPerByte += (sendingMs / Math.max(frame.bytes, 1000) - this.msPerByte) / 4;
  }

  /** Frames overlap only within the link's bandwidth-delay product, so they hide its latency and form no queue. */
  get hasRoom(): boolean {
    const bytes = this.inFlight.reduce((sum, sent) => sum + sent.bytes, 0);
    const count = this.inFlight.length;
    return count === 0 || (count < MAX_IN_FLIGHT && bytes * this.msPerByte < this.roundTripMs);
  }

  /** Forgets the frames in flight, which the window will not answer. */
  clear(): void {
    this.inFlight = [];
  }
}
