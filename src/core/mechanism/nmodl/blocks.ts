/** Executes the blocks of an NMODL file, each from the values that its variables have as it begins. */
import { same, select, sub, sum, mul, ZERO, type Term } from '../algebra/terms';
import { parameterTerm, stateTerm, WEIGHT, type Assignments, type Conservation, type Equilibrium } from '../contract';
import { dependentStates } from './conservation';
import { Execution, type SolveStatement } from './execute';
import { dequeue } from './self-events';
import type { NmodlSymbols } from './symbols';
import { failAt, type CodeBlock, type NmodlSyntax, type Statement } from './syntax';

/** The terms of a block read `stateTerm(x)` for the value that the variable x has as the block begins. */
export interface NmodlEffects {
  /** The value of each variable at time 0. */
  initial: Assignments;
  equilibria: Equilibrium[];
  /** What the SOLVEd blocks set. */
  solved: Assignments;
  derivatives: Assignments;
  conservations: Conservation[];
  /** What the rest of BREAKPOINT sets. */
  breakpoint: Assignments;
  /** What NET_RECEIVE sets. */
  received?: Assignments;
}

/** NET_RECEIVE's arguments are variables of each connection. The first is its weight. */
export const connectionVariable = (name: string): string => `connection.${name}`;

const refuseSolve = ({ line }: SolveStatement): never => failAt(line, 'SOLVE stands only in INITIAL and BREAKPOINT.');

const blockOf = (file: NmodlSyntax, { block, line }: SolveStatement): CodeBlock =>
  file.blocks.get(block) ?? failAt(line, `There is no block "${block}" to SOLVE.`);

const isAlgebraic = ({ kind }: CodeBlock): boolean => kind.endsWith('LINEAR');

export function effectsOf(file: NmodlSyntax, { given, starts, states, totals }: NmodlSymbols): NmodlEffects {
  const begin = (values: Assignments, solve: (statement: SolveStatement) => void = refuseSolve): Execution =>
    new Execution(file, new Map([...given, ...values]), (name) => states.has(name), solve);
  const own = ({ variables }: Execution): Assignments => new Map([...variables].filter(([name]) => starts.has(name)));
  const equilibria: Equilibrium[] = [];

  /** Runs a block with unknowns in place of some states. */
  const withUnknowns = (from: Assignments, block: CodeBlock, names: string[]) => {
    const unknowns = names.map((name) => `@${equilibria.length}:${name}`);
    const execution = begin(new Map([...from, ...names.map((name, i) => [name, parameterTerm(unknowns[i])] as const)]));
    execution.call(block, [], block.line);
    return { unknowns, execution };
  };
  const solveAtStart = (statement: SolveStatement): void => {
    const block = blockOf(file, statement);
    const from = new Map([...start.variables].filter(([name]) => !name.endsWith("'")));
    if (!statement.steady && !isAlgebraic(block)) {
      start.call(block, [], statement.line);
      return;
    }
    const all = [...states];
    const trial = withUnknowns(from, block, all);
    const isUnknown = (name: string, i: number): boolean =>
      trial.execution.derivatives.has(name) ||
      trial.execution.equations.some(({ names }) => names.has(parameterTerm(trial.unknowns[i]).name));
    const names = all.filter(isUnknown);
    const { unknowns, execution } = withUnknowns(from, block, names);
    const { derivatives, conservations, equations } = execution;
    if (isAlgebraic(block) && equations.length !== names.length)
      failAt(block.line, `${block.name} has ${equations.length} equations for ${names.length} states.`);
    const dependent = dependentStates(conservations);
    const unknownOf = (name: string): Term => execution.variables.get(name) ?? ZERO;
    const balances = names.map((name) => {
      const conservation = conservations.at(dependent.includes(name) ? dependent.indexOf(name) : conservations.length);
      if (!conservation) return derivatives.get(name) ?? ZERO;
      return sub(
        sum([...conservation.weights].map(([each, weight]) => mul(weight, unknownOf(each)))),
        conservation.total,
      );
    });
    equilibria.push({
      unknowns,
      residuals: isAlgebraic(block) ? equations : balances,
      guesses: names.map((name) => from.get(name) ?? ZERO),
      relaxes: names.map((name) => !isAlgebraic(block) && !dependent.includes(name)),
    });
    own(execution).forEach((value, name) => start.variables.set(name, value));
  };
  const start: Execution = begin(starts, solveAtStart);
  start.run(file.blocks.get('INITIAL')?.body ?? []);

  const placeholders = new Map([...starts.keys()].map((name) => [name, stateTerm(name)]));
  const changedBy = (values: Assignments): Assignments =>
    new Map([...values].filter(([name, value]) => !same(value, stateTerm(name))));
  const statements = file.blocks.get('BREAKPOINT')?.body ?? [];
  const solving = begin(new Map([...placeholders, ...totals]));
  for (const statement of statements.filter((each) => each.kind === 'solve')) {
    const block = blockOf(file, statement);
    if (statement.steady || isAlgebraic(block))
      failAt(statement.line, 'STEADYSTATE, LINEAR and NONLINEAR are supported only in INITIAL.');
    given.forEach((value, name) => solving.variables.set(name, value));
    solving.call(block, [], statement.line);
  }
  const solved = changedBy(own(solving));
  for (const [name, total] of totals) if (solved.get(name) === total) solved.delete(name);
  const breakpoint = begin(placeholders, ({ line }) => failAt(line, 'SOLVE cannot stand inside another statement.'));
  breakpoint.run(statements.filter(({ kind }) => kind !== 'solve'));
  const effects = {
    initial: own(start),
    equilibria,
    solved,
    derivatives: solving.derivatives,
    conservations: solving.conservations,
    breakpoint: changedBy(own(breakpoint)),
  };

  const receiver = file.blocks.get('NET_RECEIVE');
  if (!receiver) return effects;
  if (!file.isPointProcess) failAt(receiver.line, 'NET_RECEIVE stands only in a POINT_PROCESS.');
  const names = receiver.args.map(({ name }) => name);
  /** Runs a part of NET_RECEIVE, and gives the values of the file's variables and of the connection's. */
  const receive = (from: Assignments, body: Statement[], flag: Term, valueOf: (name: string, i: number) => Term) => {
    const execution = begin(from);
    const locals = execution.run(
      body,
      new Map([['flag', flag], ...names.map((name, i) => [name, valueOf(name, i)] as const)]),
    );
    return new Map([
      ...own(execution),
      ...names.map((name) => [connectionVariable(name), locals.get(name) ?? ZERO] as const),
    ]);
  };
  const present = (name: string): Term => stateTerm(connectionVariable(name));
  if (file.sendsEvents) {
    const before = new Map([...placeholders, ...solved]);
    const { isDue, flag } = dequeue(before);
    const after = [...receive(before, receiver.body, flag, present)].map(
      ([name, value]) => [name, select(isDue, value, before.get(name) ?? stateTerm(name))] as const,
    );
    effects.solved = changedBy(new Map(after));
  }
  const setUp = receiver.body.flatMap((statement) => (statement.kind === 'initial' ? statement.body : []));
  return {
    ...effects,
    initial: receive(effects.initial, setUp, ZERO, (_, i) => (i === 0 ? WEIGHT : ZERO)),
    received: changedBy(receive(placeholders, receiver.body, ZERO, present)),
  };
}
