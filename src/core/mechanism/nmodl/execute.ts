/**
 * Executes NMODL's statements on terms in place of numbers. Calls are inlined, loops are unrolled, and the two branches
 * of an `if` are joined by selects, so a block leaves one term for each variable that it sets.
 */
import { formatCount } from '../../format';
import { add, apply, constant, isConstant, mul, ONE, select, sub, ZERO, type Term } from '../algebra/terms';
import type { Assignments, Conservation } from '../contract';
import { withConservedRates } from './conservation';
import { builtIn, IGNORED_CALLS, OPERATORS, truthOf } from './operations';
import { enqueue } from './self-events';
import { failAt, type CodeBlock, type NmodlDeclaration, type Expression, type Invocation } from './syntax';
import type { NmodlSyntax, Reactant, Reference, Statement } from './syntax';

/** The most operations that one block may take, with its calls inlined and its loops unrolled. */
const MAX_OPERATIONS = 200_000;
const MAX_CALL_DEPTH = 16;
/** The longest chain of operations that leads to one value. */
const MAX_DEPTH = 400;

/** Names each element of an array, or else the one variable. */
export const elementsOf = ({ name, length }: NmodlDeclaration): string[] =>
  length === undefined ? [name] : Array.from({ length }, (_, i) => `${name}[${i}]`);

/** A state's rate of change is kept among the variables, under its name with a prime. */
const primed = (name: string): string => `${name}'`;

export type SolveStatement = Statement & { kind: 'solve' };

export class Execution {
  /** The residuals of a LINEAR or NONLINEAR block. */
  readonly equations: Term[] = [];
  private readonly volumes: Assignments = new Map();
  private readonly conserved: { members: [string, number][]; total: Term }[] = [];
  /** For each reaction or flux, how many of each state it makes or, if negative, uses up. */
  private readonly yields: [string, number][][] = [];
  /** The local variables of the present call, with the innermost block last. */
  private scopes: Assignments[] = [];
  private operations = 0;
  private callDepth = 0;
  /** The number of enclosing `if`s whose outcome is not known. */
  private undecided = 0;
  private line = 1;

  /** `variables` holds the value of every name of the file, and is changed in place. */
  constructor(
    private readonly file: NmodlSyntax,
    public variables: Assignments,
    private readonly isState: (name: string) => boolean,
    private readonly solve: (statement: SolveStatement) => void,
  ) {}

  /** Gives each state's rate of change, from equations and reactions alike. */
  get derivatives(): Assignments {
    const fluxes = [...this.variables].flatMap(([key, flux]) =>
      key.endsWith("'") ? [[key.slice(0, -1), flux] as const] : [],
    );
    const rates = new Map(fluxes.map(([name, flux]) => [name, apply('div', flux, this.volumes.get(name) ?? ONE)]));
    const leaks = this.conserved.map(({ members }) => {
      const counts = new Map(members);
      return this.yields.some((made) => made.reduce((net, [name, n]) => net + n * (counts.get(name) ?? 0), 0) !== 0);
    });
    return withConservedRates(rates, this.conservations, leaks);
  }

  get conservations(): Conservation[] {
    return this.conserved.map(({ members, total }) => ({
      weights: new Map(members.map(([name, count]) => [name, mul(count, this.volumes.get(name) ?? ONE)])),
      total,
    }));
  }

  /** Runs a block with these local variables, and gives their last values. */
  run(body: Statement[], locals: Assignments = new Map()): Assignments {
    this.scopes.push(locals);
    body.forEach((statement, i) => {
      if (statement.kind !== 'return') this.execute(statement);
      else if (i < body.length - 1 || this.scopes.length > 1)
        failAt(statement.line, '"return 0" is accepted only at the end of a block.');
    });
    return this.scopes.pop() ?? locals;
  }

  call(block: CodeBlock, given: Term[], line: number): Term {
    const { name, args, body } = block;
    if (given.length !== args.length) failAt(line, `${name} takes ${args.length} values, but gets ${given.length}.`);
    if (++this.callDepth > MAX_CALL_DEPTH) failAt(line, `Calls nest too deeply. The limit is ${MAX_CALL_DEPTH}.`);
    const callers = this.scopes;
    this.scopes = [];
    const own = this.run(body, new Map([[name, ZERO], ...args.map((arg, i) => [arg.name, given[i]] as const)]));
    this.scopes = callers;
    this.callDepth--;
    return own.get(name) ?? ZERO;
  }

  private count(): void {
    if (++this.operations > MAX_OPERATIONS)
      failAt(this.line, `This block takes too many operations. The limit is ${formatCount(MAX_OPERATIONS)}.`);
  }

  private checked(term: Term): Term {
    if (term.depth > MAX_DEPTH)
      failAt(this.line, `A value rests on too long a chain. The limit is ${MAX_DEPTH} steps.`);
    return term;
  }

  private knownNumber(expression: Expression, what: string): number {
    const term = this.evaluate(expression);
    if (!isConstant(term))
      failAt(this.line, `${what} must be known without running the model. Use a number or DEFINE.`);
    return term.value;
  }

  private wholeNumber(expression: Expression, what: string): number {
    return Math.trunc(this.knownNumber(expression, what));
  }

  private keyOf({ name, index }: Reference): string {
    return index ? `${name}[${this.wholeNumber(index, 'An index')}]` : name;
  }

  private holderOf(key: string, line: number): Assignments {
    const holder = this.scopes.findLast((scope) => scope.has(key)) ?? this.variables;
    if (!holder.has(key)) failAt(line, `${key} is not declared.`);
    return holder;
  }

  private evaluate(expression: Expression): Term {
    this.count();
    switch (expression.kind) {
      case 'number':
        return constant(expression.value);
      case 'text':
        return failAt(this.line, 'Text in quotes stands only in printf.');
      case 'name': {
        const key = this.keyOf(expression);
        return this.holderOf(key, expression.line).get(key) ?? ZERO;
      }
      case 'operator': {
        const [a, b] = expression.args.map((argument) => this.evaluate(argument));
        return this.checked(OPERATORS[expression.operator](a, b));
      }
      case 'call':
        return this.checked(this.invoke(expression));
    }
  }

  private invoke(call: Invocation): Term {
    const { name, args, line } = call;
    const block = this.file.blocks.get(name);
    const [target] = args;
    if (!block && name === 'state_discontinuity' && args.length === 2 && target.kind === 'name') {
      this.assign(target, this.evaluate(args[1]));
      return ZERO;
    }
    if (!block && name === 'net_send') {
      if (args.length !== 2) failAt(line, 'net_send takes a delay and a flag.');
      enqueue(this.variables, this.evaluate(target), this.evaluate(args[1]));
      return ZERO;
    }
    const values = !block && IGNORED_CALLS.includes(name) ? [] : args.map((argument) => this.evaluate(argument));
    return block ? this.call(block, values, line) : builtIn(call, values);
  }

  private assign(target: Reference, value: Term): void {
    const key = this.keyOf(target);
    const holder = this.holderOf(key, target.line);
    if (holder === this.variables && ['celsius', 't', 'dt'].includes(key))
      failAt(target.line, `A mechanism cannot set ${key}.`);
    holder.set(key, value);
  }

  private stateAt(reference: Reference): string {
    const key = this.keyOf(reference);
    return this.isState(key) ? key : failAt(reference.line, `${key} is not a STATE.`);
  }

  private addFlux(made: [string, number][], flux: Term): void {
    this.yields.push(made);
    for (const [key, count] of made.filter(([name]) => this.isState(name))) {
      const rate = this.variables.get(primed(key)) ?? ZERO;
      this.variables.set(primed(key), this.checked((count > 0 ? add : sub)(rate, mul(Math.abs(count), flux))));
    }
  }

  /** Applies the law of mass action. The net flux is computed once, so that rounding neither makes nor loses any. */
  private react({ left, right, forward, backward }: Statement & { kind: 'reaction' }): void {
    const fluxOf = (rate: Expression, side: Reactant[]): Term =>
      side.reduce(
        (flux, { count, species }) => mul(flux, apply('pow', this.evaluate(species), count)),
        this.evaluate(rate),
      );
    const there = fluxOf(forward, left);
    const back = backward ? fluxOf(backward, right) : ZERO;
    this.variables.set('f_flux', there).set('b_flux', back);
    const counted = (side: Reactant[], sign: number): [string, number][] =>
      side.map(({ count, species }) => [this.keyOf(species), sign * count]);
    this.addFlux([...counted(left, -1), ...counted(right, 1)], sub(there, back));
  }

  private branch({ condition, then, otherwise }: Statement & { kind: 'if' }): void {
    const holds = truthOf(this.evaluate(condition));
    if (isConstant(holds)) {
      this.run(holds.value ? then : otherwise);
      return;
    }
    const before = [this.variables, ...this.scopes];
    this.undecided++;
    const [taken, skipped] = [then, otherwise].map((body) => {
      [this.variables, ...this.scopes] = before.map((scope) => new Map(scope));
      this.operations += this.variables.size / 16;
      this.run(body);
      return [this.variables, ...this.scopes];
    });
    this.undecided--;
    before.forEach((scope, i) => {
      for (const key of new Set([...taken[i].keys(), ...skipped[i].keys()]))
        scope.set(key, this.checked(select(holds, taken[i].get(key) ?? ZERO, skipped[i].get(key) ?? ZERO)));
    });
    [this.variables, ...this.scopes] = before;
  }

  private loop({ counter, from, to, by, body }: Statement & { kind: 'loop' }): void {
    const [first, last] = [from, to].map((bound) => this.wholeNumber(bound, 'The bounds of a loop'));
    const stride = by ? this.wholeNumber(by, 'The step of a loop') : 1;
    for (let i = first; i <= last; i += stride) {
      this.count();
      this.run(body, new Map([[counter, constant(i)]]));
    }
  }

  private setVolumes({ counter, volume, species }: Statement & { kind: 'compartment' }): void {
    for (const declaration of this.file.states.filter(({ name }) => species.includes(name))) {
      elementsOf(declaration).forEach((key, i) => {
        this.scopes.push(new Map(counter ? [[counter, constant(i)]] : []));
        this.volumes.set(key, this.evaluate(volume));
        this.scopes.pop();
      });
    }
  }

  /** NEURON holds an argument at the ends of its table. Between them the formula is used, which a table approximates. */
  private limitArgument({ from, to, line }: Statement & { kind: 'table' }): void {
    const [own] = this.scopes;
    const [name, value] = [...own].at(1) ?? failAt(line, 'A TABLE needs a function or procedure with one argument.');
    own.set(name, apply('min', apply('max', value, this.evaluate(from)), this.evaluate(to)));
  }

  private execute(statement: Statement): void {
    this.line = statement.line;
    this.count();
    if (this.undecided > 0 && ['solve', 'conserve', 'compartment', 'equation'].includes(statement.kind))
      failAt(statement.line, 'This statement cannot stand inside an "if".');
    switch (statement.kind) {
      case 'assign':
        if (!statement.isDerivative) this.assign(statement.target, this.evaluate(statement.value));
        else this.variables.set(primed(this.stateAt(statement.target)), this.evaluate(statement.value));
        return;
      case 'call':
        this.invoke(statement.call);
        return;
      case 'local':
        for (const key of statement.names.flatMap(elementsOf)) {
          this.count();
          this.scopes[this.scopes.length - 1].set(key, ZERO);
        }
        return;
      case 'if':
        this.branch(statement);
        return;
      case 'loop':
        this.loop(statement);
        return;
      case 'while':
        while (this.knownNumber(statement.condition, 'The condition of a loop')) this.run(statement.body);
        return;
      case 'solve':
        this.solve(statement);
        return;
      case 'reaction':
        this.react(statement);
        return;
      case 'flux':
        this.addFlux([[this.stateAt(statement.species), 1]], this.evaluate(statement.value));
        return;
      case 'conserve':
        this.conserved.push({
          members: statement.members.map(({ species, count }) => [this.stateAt(species), count]),
          total: this.evaluate(statement.total),
        });
        return;
      case 'compartment':
        this.setVolumes(statement);
        return;
      case 'equation':
        this.equations.push(sub(this.evaluate(statement.left), this.evaluate(statement.right)));
        return;
      case 'table':
        this.limitArgument(statement);
        return;
      case 'initial':
      case 'return':
    }
  }
}
