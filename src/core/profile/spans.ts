/** Lists of time spans, which are merged as they grow so that their memory stays bounded. */
export interface TimeSpan {
  start: number;
  end: number;
  /** The busy time within the span. It is less than the span's length only if several spans were merged. */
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

/** The spans of one activity. Beyond `most` of them, short neighbours are merged, which keeps the total busy time. */
export class TimeSpans {
  private spans: TimeSpan[] = [];

  constructor(private readonly most: number) {}

  /** Spans may be added in any order. */
  add(start: number, end: number, busy = end - start): void {
    if (end > start && this.spans.push({ start, end, busy }) > 2 * this.most + 64) this.compact();
  }

  /** Gives the start, end and busy time of each span, in order and without overlaps. */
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
