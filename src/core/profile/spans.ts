export interface TimeSpan {
  start: number;
  end: number;
  /** The time within it that was spent so: all of it, unless it stands for several. */
  busy: number;
}

export function unpack(packed: Float64Array): TimeSpan[] {
  return Array.from({ length: packed.length / 3 }, (_, i) => ({
    start: packed[3 * i],
    end: packed[3 * i + 1],
    busy: packed[3 * i + 2],
  }));
}

/** Joins spans that overlap, and neighbours that together are no longer than `grain`. */
function merge(sorted: TimeSpan[], grain: number): TimeSpan[] {
  const merged: TimeSpan[] = [];
  for (const span of sorted) {
    const last = merged.at(-1);
    if (last && (span.start < last.end || span.end - last.start <= grain)) {
      last.end = Math.max(last.end, span.end);
      last.busy = Math.min(last.busy + span.busy, last.end - last.start);
    } else merged.push(span);
  }
  return merged;
}

/** The stretches of one activity. Past `most`, short neighbours are merged, which keeps their sum of busy time. */
export class TimeSpans {
  private spans: TimeSpan[] = [];

  constructor(private readonly most: number) {}

  /** In any order. */
  add(start: number, end: number, busy = end - start): void {
    if (end > start && this.spans.push({ start, end, busy }) > 2 * this.most + 64) this.compact();
  }

  /** The start, end and busy time of each, in order and without overlaps. */
  pack(): Float64Array {
    this.compact();
    return Float64Array.from(this.spans.flatMap(({ start, end, busy }) => [start, end, busy]));
  }

  private compact(): void {
    let spans = merge(
      this.spans.sort((a, b) => a.start - b.start),
      0,
    );
    if (spans.length > this.most) {
      const whole = spans[spans.length - 1].end - spans[0].start;
      for (let grain = whole / this.most / 2; spans.length > this.most; grain *= 1.5) spans = merge(spans, grain);
    }
    this.spans = spans;
  }
}
