/** Recent frames, kept so that the user can look back. */
import type { LiveFrame } from '../../core/live';

export const MOST_BYTES = 96 * 2 ** 20;
export const MOST_FRAMES = 1200;
/** While the run plays, frames are kept at least this far apart, so that the history reaches further back. */
const APART_MS = 40;

function bytesOf(value: unknown): number {
  if (ArrayBuffer.isView(value)) return value.buffer.byteLength;
  if (typeof value !== 'object' || value === null) return 8;
  return Object.values(value).reduce((sum: number, part) => sum + bytesOf(part), 0);
}

/** Holds frames oldest first. The last is always the present. */
export class FrameHistory {
  private kept: { frame: LiveFrame; bytes: number; at: number; playing: boolean }[] = [];
  private bytes = 0;

  get frames(): LiveFrame[] {
    return this.kept.map(({ frame }) => frame);
  }

  clear(): void {
    this.kept = [];
    this.bytes = 0;
  }

  /** `at` is the wall-clock time of the frame's arrival, in ms. */
  add(frame: LiveFrame, at: number): void {
    const before = this.kept.at(-2);
    const last = this.kept.at(-1);
    if (last && (last.frame.dt !== frame.dt || last.frame.steps !== frame.steps)) this.clear();
    else if (last?.frame.step === frame.step || (last?.playing && before && last.at - before.at < APART_MS))
      this.bytes -= this.kept.pop()?.bytes ?? 0;
    const bytes = bytesOf(frame.view);
    const still = { ...frame, playing: false, records: undefined, recording: undefined };
    this.kept.push({ frame: still, bytes, at, playing: frame.playing });
    this.bytes += bytes;
    while (this.kept.length > 1 && (this.bytes > MOST_BYTES || this.kept.length > MOST_FRAMES))
      this.bytes -= this.kept.shift()?.bytes ?? 0;
  }
}
