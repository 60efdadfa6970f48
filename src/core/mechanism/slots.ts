import { snap, zip, type Values } from '../experiment/scope';
export interface Slot {
  type: 'float' | 'int';
  values: Values;
}

/** A step that no run reaches. */
export const NEVER = 2 ** 31 - 1;

/** The named numbers that a kernel reads. Each is shared by all lanes, or has one value a lane. */
export class Slots extends Map<string, Slot> {
  constructor(private readonly dt: number) {
    super();
  }

  float(name: string, values: Values): void {
    this.set(name, { type: 'float', values });
  }

  /** An integer slot is stored modulo 2^32. */
  int(name: string, values: Values): void {
    this.set(name, { type: 'int', values });
  }

  /** Fills a slot with a function of other values, lane by lane. */
  mapFloat(name: string, ...mapping: Parameters<typeof zip>): void {
    this.float(name, zip(...mapping));
  }

  mapInt(name: string, ...mapping: Parameters<typeof zip>): void {
    this.int(name, zip(...mapping));
  }

  inSteps(time: Values): Values {
    return zip((value) => Math.min(snap(value / this.dt), NEVER), time);
  }

  /** Stores a time as whole steps and a part of one, which stays exact where a float32 count of steps would not. */
  moment(name: string, time: Values): void {
    const steps = this.inSteps(time);
    this.mapInt(`${name}Whole`, (count) => Math.floor(count), steps);
    this.mapFloat(`${name}Part`, (count) => count % 1, steps);
  }
}
