/**
 * The delay buffer holds spikes until they arrive. Both back ends use this layout, in 32-bit words. Each projection has
 * a ring buffer with a row for each coming step. A row has a fixed-point sum for each port of each target cell, so the order of
 * additions does not matter.
 */
import { present } from '../../core/assert';
import type { ProjectionPlan } from '../../core/neuron/network/projections';
import type { NeuronPlan } from '../../core/neuron/plan';
import type { ZonePlan } from '../../core/neuron/zone-plan';
import { incomingSynapses } from './program/state';

export interface DelayRing {
  at: number;
  rows: number;
  /** The words from one row to the next: the ports of all points, padded to whole vectors. */
  pitch: number;
}

export class DelayBuffer {
  readonly rings: DelayRing[];
  readonly ringWords: number;

  /** The rings are long enough for what is `pending`, which may have left under a longer delay. */
  constructor(
    private readonly plan: NeuronPlan,
    pending?: Map<string, Float64Array>,
  ) {
    const { projections, epoch } = plan;
    let words = 0;
    // Rows are read for an epoch while its spikes are already written, up to a step past the longest delay.
    this.rings = projections.map((projection) => {
      const { name, maxDelay } = projection;
      const due = Math.ceil(
        ((pending?.get(name)?.findLastIndex((strength) => strength > 0) ?? 0) + 1) / this.wordsOf(projection),
      );
      const ring = {
        at: words,
        rows: Math.max(epoch + maxDelay + 1, due),
        pitch: 4 * Math.ceil(this.wordsOf(projection) / 4),
      };
      words += ring.rows * ring.pitch;
      return ring;
    });
    this.ringWords = words;
  }

  /** Gives the projections that end on a zone with their rings, in the order of its `arrivals` inputs. */
  incoming(zone: ZonePlan): { projection: ProjectionPlan; ring: DelayRing }[] {
    return incomingSynapses(zone).map(({ name }) => {
      const i = this.plan.projections.findIndex((projection) => projection.name === name);
      return { projection: present(this.plan.projections.at(i), name), ring: this.rings[i] };
    });
  }

  /**
   * Reads each projection's pending spikes, by name: a row of strengths for `step`, and then one for each later step.
   */
  pending(words: Int32Array, step: number): Map<string, Float64Array> {
    return new Map(
      this.plan.projections.map((projection, i) => {
        const strengths = new Float64Array(this.rings[i].rows * this.wordsOf(projection));
        this.visit(i, step, strengths.length, (word, at, fixedScale) => (strengths[at] = words[word] / fixedScale));
        return [projection.name, strengths];
      }),
    );
  }

  /** Writes what `pending` gave into empty rings. */
  restore(words: Int32Array, step: number, pending: Map<string, Float64Array>): void {
    this.plan.projections.forEach(({ name }, i) => {
      const strengths = pending.get(name) ?? new Float64Array();
      this.visit(i, step, strengths.length, (word, at, fixedScale) => {
        if (strengths[at] > 0) words[word] = Math.min(Math.round(strengths[at] * fixedScale), 2 ** 30);
      });
    });
  }

  private wordsOf({ to, ports }: ProjectionPlan): number {
    return this.plan.points * this.plan.zones[to].size * ports;
  }

  private visit(
    index: number,
    step: number,
    length: number,
    use: (word: number, at: number, fixedScale: number) => unknown,
  ): void {
    const { routes, to, ports } = this.plan.projections[index];
    const { at: ring, rows, pitch } = this.rings[index];
    const size = this.plan.zones[to].size * ports;
    for (let ahead = 0, at = 0; at < length; ahead++) {
      let word = ring + ((step + ahead) % rows) * pitch;
      for (const { fixedScale } of routes) for (let cell = 0; cell < size; cell++) use(word++, at++, fixedScale);
    }
  }
}
