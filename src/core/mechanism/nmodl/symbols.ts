/** Sorts the names of an NMODL file into what the cell gives it, its parameters, and the variables that it may set. */
import { constant, div, ZERO, type Term } from '../algebra/terms';
import { AREA, CELSIUS, DIAMETER, ionTerm, parameterTerm, PEER_VOLTAGE, STEP, TIME, VOLTAGE } from '../contract';
import type { Assignments, IonQuantity } from '../contract';
import { elementsOf } from './execute';
import { QUEUE_VARIABLES } from './self-events';
import { failAt, type NmodlDeclaration, type NmodlSyntax } from './syntax';

const MAX_VARIABLES = 4096;

const FROM_CELL: [string, Term][] = [
  ['v', VOLTAGE],
  ['t', TIME],
  ['dt', STEP],
  ['celsius', CELSIUS],
  ['diam', DIAMETER],
  ['area', AREA],
];

export interface IonVariable {
  name: string;
  ion: string;
  quantity: IonQuantity | 'current';
  written: boolean;
}

export interface NmodlSymbols {
  /** The names that take their values anew in each block, whatever an earlier block did to them. */
  given: Assignments;
  /** The value of each other name before INITIAL. */
  starts: Assignments;
  states: Set<string>;
  parameters: NmodlDeclaration[];
  ionVariables: IonVariable[];
  /** The total current of each ion that the file both reads and writes, as a SOLVEd block sees it. */
  totals: Assignments;
  units: Map<string, string>;
}

function ionVariablesOf({ ions }: NmodlSyntax): IonVariable[] {
  return ions.flatMap(({ ion, reads, writes, line }) => {
    const quantities = new Map<string, IonVariable['quantity']>([
      [`${ion}i`, 'inside'],
      [`${ion}o`, 'outside'],
      [`e${ion}`, 'reversal'],
      [`i${ion}`, 'current'],
    ]);
    return [...new Set([...reads, ...writes])].map((name) => ({
      name,
      ion,
      quantity: quantities.get(name) ?? failAt(line, `${name} is none of ${[...quantities.keys()].join(', ')}.`),
      written: writes.includes(name),
    }));
  });
}

/** A file reads an ion's current in mA/cm2. */
const valueOf = ({ ion, quantity }: IonVariable): Term =>
  quantity === 'current' ? div(ionTerm(ion, quantity), 1000) : ionTerm(ion, quantity);

export function symbolsOf(file: NmodlSyntax): NmodlSymbols {
  const declared = [...file.parameters, ...file.assigned, ...file.states];
  let count = 0;
  const excess = declared.find(({ length = 1 }) => (count += length) > MAX_VARIABLES);
  if (excess) failAt(excess.line, `There are too many variables. The limit is ${MAX_VARIABLES}.`);
  const ionVariables = ionVariablesOf(file);
  const given = new Map([
    ...[...file.constants].map(([name, value]) => [name, constant(value)] as const),
    ...FROM_CELL,
    ...(file.pointer === undefined ? [] : [[file.pointer, PEER_VOLTAGE] as const]),
    ...ionVariables.filter(({ written }) => !written).map((each) => [each.name, valueOf(each)] as const),
  ]);
  const isOfIon = (name: string): boolean => ionVariables.some((each) => each.name === name);
  // As in NEURON, a value that the file gives to the temperature or to an ion's variable has no effect.
  const parameters = file.parameters
    .filter(({ name }) => !given.has(name) && !isOfIon(name))
    .flatMap((declaration) => elementsOf(declaration).map((name) => ({ ...declaration, name, length: undefined })));
  const hasParameter = (name: string): boolean => parameters.some((parameter) => parameter.name === name);
  const others = [
    ...file.exposed,
    ...file.currents.map(({ name }) => name),
    ...(file.sendsEvents ? QUEUE_VARIABLES : []),
  ];
  const starts: Assignments = new Map([
    ...[...others, ...file.assigned.flatMap(elementsOf)].map((name) => [name, ZERO] as const),
    ...parameters.map(({ name }) => [name, parameterTerm(name)] as const),
    ...file.states.flatMap((state) => {
      const start = hasParameter(`${state.name}0`) ? parameterTerm(`${state.name}0`) : constant(state.value ?? 0);
      return elementsOf(state).map((name) => [name, start] as const);
    }),
    ...ionVariables.map((each) => [each.name, each.quantity === 'current' ? ZERO : valueOf(each)] as const),
  ]);
  for (const name of given.keys()) starts.delete(name);
  const isTotal = ({ name, quantity, written }: IonVariable): boolean =>
    quantity === 'current' && written && file.ions.some(({ reads }) => reads.includes(name));
  return {
    given,
    starts,
    states: new Set(file.states.flatMap(elementsOf).filter((name) => !given.has(name))),
    parameters,
    ionVariables,
    totals: new Map(ionVariables.filter(isTotal).map((each) => [each.name, valueOf(each)])),
    units: new Map(declared.flatMap((each) => elementsOf(each).map((name) => [name, each.unit] as const))),
  };
}
