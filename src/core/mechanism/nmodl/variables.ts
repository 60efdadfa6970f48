/**
 * Finds which variables of an NMODL file carry something from one step to the next. A file sets most of its variables in
 * one block for another to read, and those are replaced by their formulas, which spares them the lag of a step. The rest
 * become states.
 */
import { pick } from '../../experiment/scope';
import { streamOf, uniform } from '../../random';
import { differentiating } from '../algebra/calculus';
import { evaluator } from '../algebra/evaluate';
import { replacing, same, substitute, substituting, ZERO, type Term } from '../algebra/terms';
import { HELD_VOLTAGE, isStatic, splitName, stateTerm, STEP, VOLTAGE, type Assignments } from '../contract';
import type { NmodlEffects } from './blocks';

/** The block whose term is being resolved. `outside` is whatever reads the mechanism between steps. */
export type Reader = 'solved' | 'breakpoint' | 'outside';

const BRANCH_TRIALS = 64;

/**
 * Gives the rate of change behind a procedure that steps a state by hand, as in `m = m + (1 - exp(-dt/tau))*(minf - m)`.
 * It is the slope of the new value against dt, provided that a step of 0 changes nothing.
 */
function rateBehind(name: string, stepped: Term): Term | undefined {
  if (!stepped.names.has(STEP.name)) return undefined;
  const unmoved = substitute(stepped, STEP, ZERO);
  const draw = (word: string, trial: number): number => uniform(0, streamOf(word), trial, 0);
  // Each trial takes other branches, since a value that is reset in one of them has no rate.
  for (let trial = 0; trial < BRANCH_TRIALS && !same(unmoved, stateTerm(name)); trial++) {
    const forced: (term: Term) => Term = replacing(({ op, args }) =>
      op === 'select' ? forced(args[draw(args[0].key, trial) < 0.5 ? 1 : 2]) : undefined,
    );
    const value = pick(evaluator((word) => 0.1 + draw(word, trial))(forced(unmoved)), 0);
    if (!(Math.abs(value - 0.1 - draw(stateTerm(name).name, trial)) < 1e-9)) return undefined;
  }
  return substitute(differentiating(STEP)(stepped), STEP, ZERO);
}

export class VariableResolver {
  /** The variables that must be kept as states. */
  readonly kept: Set<string>;
  readonly derivatives: Assignments;
  private solved: Assignments;
  private readonly resolving = new Set<string>();
  private resolvers = new Map<Reader, (term: Term) => Term>();

  constructor(private readonly effects: NmodlEffects) {
    this.derivatives = new Map(effects.derivatives);
    this.solved = new Map(effects.solved);
    this.kept = new Set(this.derivatives.keys());
  }

  /** Rewrites a term in kept variables alone. */
  resolve(term: Term, reader: Reader): Term {
    const resolver =
      this.resolvers.get(reader) ??
      substituting((word) => {
        const [space, name] = splitName(word);
        return space === 'state' ? this.definitionOf(name, reader) : undefined;
      });
    this.resolvers.set(reader, resolver);
    return resolver(term);
  }

  /** Gives the value that a kept variable takes after a step, if a block sets it. */
  updateOf(name: string): Term | undefined {
    const afterSolving = substituting((word) =>
      splitName(word)[0] === 'state' ? this.solved.get(splitName(word)[1]) : undefined,
    );
    const last = this.effects.breakpoint.get(name);
    const update = last ? afterSolving(last) : this.solved.get(name);
    return update && this.resolve(update, 'solved');
  }

  /** Calls `build` until it finds no further state, and no further state that is stepped by hand. */
  settle<Result>(build: () => Result): Result {
    for (;;) {
      const found = this.kept.size + this.derivatives.size;
      this.resolvers = new Map();
      const result = build();
      if (this.kept.size + this.derivatives.size === found) for (const name of this.kept) this.findRate(name);
      if (this.kept.size + this.derivatives.size === found) return result;
    }
  }

  private findRate(name: string): void {
    const stepped = this.solved.get(name);
    const rate = stepped && !this.derivatives.has(name) && rateBehind(name, this.resolve(stepped, 'solved'));
    if (!rate) return;
    this.derivatives.set(name, rate);
    this.solved.delete(name);
    const advanced = replacing((part) => (same(part, stepped) ? stateTerm(name) : undefined));
    this.solved = new Map([...this.solved].map(([other, value]) => [other, advanced(value)]));
  }

  private definitionOf(name: string, reader: Reader): Term | undefined {
    if (this.kept.has(name)) return undefined;
    const { breakpoint, received, initial } = this.effects;
    const blocks = { solved: this.solved, breakpoint };
    const writer = (['breakpoint', 'solved'] as const).find((block) => block !== reader && blocks[block].has(name));
    const formula = writer && blocks[writer].get(name);
    if (writer && formula && !this.resolving.has(name)) {
      this.resolving.add(name);
      const value = this.resolve(formula, writer);
      this.resolving.delete(name);
      // NEURON takes the slope of BREAKPOINT's own lines alone.
      return writer === 'solved' && reader === 'breakpoint' ? substitute(value, VOLTAGE, HELD_VOLTAGE) : value;
    }
    const start = initial.get(name) ?? ZERO;
    if (isStatic(start) && ![this.solved, breakpoint, received].some((block) => block?.has(name))) return start;
    this.kept.add(name);
    return undefined;
  }
}
