/**
 * Where spikes wait until they arrive. Both back ends use this layout, in 32-bit words.
 * A link has a ring of rows, one for each coming step, with a fixed-point sum for each target cell.
 */
import { present } from '../../core/assert';
import type { ProjectionPlan } from '../../core/neuron/network/projections';
import type { NeuronPlan, PopulationPlan } from '../../core/neuron/plan';
import { inboxesOf } from './program/state';

export interface Ring {
  at: number;
  rows: number;
  /** Words from a row to the next: the target cells of all points, padded to whole vectors. */
  pitch: number;
}

export class Post {
  readonly rings: Ring[];
  readonly ringWords: number;

  /** The rings are long enough for what is `pending`, which may have left under a longer delay. */
  constructor(
    private readonly plan: NeuronPlan,
    pending?: Map<string, Float64Array>,
  ) {
    const { projections, populations, points, epoch } = plan;
    let words = 0;
    // Rows are read for an epoch while its spikes are already written, up to a step past the maxDelay delay.
    this.rings = projections.map((link) => {
      const { name, to, maxDelay } = link;
      const due = Math.ceil(
        ((pending?.get(name)?.findLastIndex((strength) => strength > 0) ?? 0) + 1) / this.cellsOf(link),
      );
      const ring = {
        at: words,
        rows: Math.max(epoch + maxDelay + 1, due),
        pitch: 4 * Math.ceil((points * populations[to].size) / 4),
      };
      words += ring.rows * ring.pitch;
      return ring;
    });
    this.ringWords = words;
  }

  /** The link and the ring behind each of a population's inboxes. */
  inboxes(population: PopulationPlan): { link: ProjectionPlan; ring: Ring }[] {
    return inboxesOf(population).map(({ name }) => {
      const i = this.plan.projections.findIndex((link) => link.name === name);
      return { link: present(this.plan.projections.at(i), name), ring: this.rings[i] };
    });
  }

  /** For each link by name, what is on its way: a row of strengths for `step`, then one for the next. */
  pending(words: Int32Array, step: number): Map<string, Float64Array> {
    return new Map(
      this.plan.projections.map((link, i) => {
        const strengths = new Float64Array(this.rings[i].rows * this.cellsOf(link));
        this.visit(i, step, strengths.length, (word, at, fixedScale) => (strengths[at] = words[word] / fixedScale));
        return [link.name, strengths];
      }),
    );
  }

  /** The inverse of `pending`, into empty rings. */
  restore(words: Int32Array, step: number, pending: Map<string, Float64Array>): void {
    this.plan.projections.forEach(({ name }, i) => {
      const strengths = pending.get(name) ?? new Float64Array();
      this.visit(i, step, strengths.length, (word, at, fixedScale) => {
        if (strengths[at] > 0) words[word] = Math.min(Math.round(strengths[at] * fixedScale), 2 ** 30);
      });
    });
  }

  private cellsOf({ to }: ProjectionPlan): number {
    return this.plan.points * this.plan.populations[to].size;
  }

  private visit(
    link: number,
    step: number,
    length: number,
    use: (word: number, at: number, fixedScale: number) => unknown,
  ): void {
    const { routes, to } = this.plan.projections[link];
    const { at: ring, rows, pitch } = this.rings[link];
    const { size } = this.plan.populations[to];
    for (let ahead = 0, at = 0; at < length; ahead++) {
      let word = ring + ((step + ahead) % rows) * pitch;
      for (const { fixedScale } of routes) for (let cell = 0; cell < size; cell++) use(word++, at++, fixedScale);
    }
  }
}
