/** Joins cells by a connection rule. */
import { present } from '../../../assert';
import { sharedDoubles, sharedIndices, sharedSingles } from '../memory';
import { nearbyTargets, neighboursOf } from './distance';
import { PURPOSES, skipScale, SourceDraws } from './draws';
import { isDrawn, type WiringRecipe } from './recipe';
import type { Wiring } from './types';

/** Gives the expected number of connections, or for a rule by distance a bound on it. */
export function expectedCount({ sources, targets, recurrent, pairs, rule, placements }: WiringRecipe): number {
  if (rule.kind === 'edges') return rule.listed.wiring.targets.length;
  if (rule.kind === 'oneToOne') return pairs === 'later' ? 0 : Math.min(sources, targets);
  let open = targets;
  if (rule.kind === 'distance')
    open = Math.min(open, neighboursOf(rule, present(placements, 'placements')[1], recurrent));
  if (pairs !== 'any') open = (open - 1) / (pairs === 'later' ? 2 : 1);
  return sources * open * rule.probability;
}

/** Gives a count that the draws exceed less than once in 1e9 times. */
export function withMargin(expected: number): number {
  return expected > 0 ? Math.ceil(expected + 6.5 * Math.sqrt(expected) + 8) : 0;
}

class TargetList {
  values: Uint32Array;
  length = 0;

  constructor(capacity: number) {
    this.values = sharedIndices(capacity);
  }

  add(target: number): void {
    if (this.length === this.values.length) this.resize(Math.ceil(1.5 * this.length) + 64);
    this.values[this.length++] = target;
  }

  finish(): Uint32Array {
    if (this.length < 0.99 * this.values.length) this.resize(this.length);
    return this.values.subarray(0, this.length);
  }

  private resize(capacity: number): void {
    const values = sharedIndices(capacity);
    values.set(this.values.subarray(0, this.length));
    this.values = values;
  }
}

/** Gives a function that adds the targets of one source, in rising order. */
function rowMaker(recipe: WiringRecipe, draws: SourceDraws, list: TargetList): (source: number) => void {
  const { rule, pairs, targets } = recipe;
  const keep = (source: number, target: number): void => {
    if (pairs === 'any' || target > source || (pairs === 'others' && target < source)) list.add(target);
  };
  if (rule.kind === 'distance') {
    const find = nearbyTargets(rule, present(recipe.placements, 'placements'), draws, keep);
    return (source) => {
      const start = list.length;
      find(source);
      if (list.length > start + 1) list.values.subarray(start, list.length).sort();
    };
  }
  if (rule.kind === 'random') {
    const scale = skipScale(rule.probability);
    return (source) => {
      const first = pairs === 'later' ? source + 1 : 0;
      for (let target = first + draws.skip(scale); target < targets; target += 1 + draws.skip(scale))
        keep(source, target);
    };
  }
  return (source) => {
    if (source < targets) keep(source, source);
  };
}

/** Copies a wiring with the connections of every `stride`-th source only. */
function thinned(whole: Wiring, stride: number): Wiring {
  const starts = sharedIndices(whole.starts.length);
  for (let source = 0; source + 1 < starts.length; source++)
    starts[source + 1] = starts[source] + (source % stride ? 0 : whole.starts[source + 1] - whole.starts[source]);
  const copy = <T extends Uint32Array | Float32Array | Float64Array>(from: T, make: (length: number) => T): T => {
    const to = make(starts[starts.length - 1]);
    for (let source = 0; source + 1 < starts.length; source += stride)
      to.set(from.subarray(whole.starts[source], whole.starts[source + 1]), starts[source]);
    return to;
  };
  return {
    starts,
    targets: copy(whole.targets, sharedIndices),
    strengths: whole.strengths && copy(whole.strengths, sharedSingles),
    delays: whole.delays && copy(whole.delays, sharedDoubles),
  };
}

/** Makes a recipe's connections. The arrays may be an edge list's own, and must not be changed. */
export function connect(recipe: WiringRecipe, stride: number): Wiring {
  const { rule, sources } = recipe;
  if (rule.kind === 'edges') return stride === 1 ? rule.listed.wiring : thinned(rule.listed.wiring, stride);
  const drawn = isDrawn(rule);
  const expected = (expectedCount(recipe) * Math.ceil(sources / stride)) / sources;
  const list = new TargetList(drawn ? withMargin(expected) : Math.ceil(expected));
  const draws = new SourceDraws(recipe.seed, recipe.stream, PURPOSES.connect);
  const addRow = rowMaker(recipe, draws, list);
  const starts = sharedIndices(sources + 1);
  for (let source = 0; source < sources; source++) {
    if (source % stride === 0) {
      if (drawn) draws.start(source);
      addRow(source);
    }
    starts[source + 1] = list.length;
  }
  return { starts, targets: list.finish() };
}
