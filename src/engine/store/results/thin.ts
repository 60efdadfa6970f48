/**
 * M4 downsampling: keeps the first, least, greatest and last sample of each span of time, so that no spike is lost from
 * a plot.
 */
export class Thinner {
  private readonly time: number[] = [];
  private readonly values: number[] = [];
  private bucket = NaN;
  /** The time and the value of the first, the least, the greatest and the last sample. */
  private readonly kept = new Float64Array(8);

  constructor(
    private readonly from: number,
    private readonly width: number,
  ) {}

  add(time: number, value: number): void {
    const { kept } = this;
    const bucket = Math.floor((time - this.from) / this.width);
    if (bucket !== this.bucket) {
      this.flush();
      this.bucket = bucket;
      kept[0] = kept[2] = kept[4] = time;
      kept[1] = kept[3] = kept[5] = value;
    } else if (value < kept[3]) {
      kept[2] = time;
      kept[3] = value;
    } else if (value > kept[5]) {
      kept[4] = time;
      kept[5] = value;
    }
    kept[6] = time;
    kept[7] = value;
  }

  finish(): { time: Float64Array; values: Float64Array } {
    this.flush();
    return { time: Float64Array.from(this.time), values: Float64Array.from(this.values) };
  }

  private flush(): void {
    const { kept, time, values } = this;
    if (Number.isNaN(this.bucket)) return;
    for (const at of kept[2] <= kept[4] ? [0, 2, 4, 6] : [0, 4, 2, 6]) {
      if (kept[at] === time.at(-1)) continue;
      time.push(kept[at]);
      values.push(kept[at + 1]);
    }
  }
}
