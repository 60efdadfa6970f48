/** The syntax tree of an NMODL file. */
import { FileError } from '../../files/error';

export interface Reference {
  kind: 'name';
  name: string;
  index?: Expression;
  line: number;
}

export interface Invocation {
  kind: 'call';
  name: string;
  args: Expression[];
  line: number;
}

export type Expression =
  | { kind: 'number'; value: number }
  | { kind: 'text' }
  | { kind: 'operator'; operator: string; args: Expression[] }
  | Reference
  | Invocation;

/** One side's entry in a reaction or a conserved sum: `2 ca[0]`. */
export interface Reactant {
  count: number;
  species: Reference;
}

export interface NmodlDeclaration {
  name: string;
  line: number;
  /** The number of elements, if it is an array. */
  length?: number;
  value?: number;
  unit: string;
}

export type Statement = { line: number } & (
  | { kind: 'assign'; target: Reference; isDerivative: boolean; value: Expression }
  | { kind: 'call'; call: Invocation }
  | { kind: 'local'; names: NmodlDeclaration[] }
  | { kind: 'if'; condition: Expression; then: Statement[]; otherwise: Statement[] }
  | { kind: 'loop'; counter: string; from: Expression; to: Expression; by?: Expression; body: Statement[] }
  | { kind: 'while'; condition: Expression; body: Statement[] }
  | { kind: 'solve'; block: string; steady: boolean }
  | { kind: 'reaction'; left: Reactant[]; right: Reactant[]; forward: Expression; backward?: Expression }
  | { kind: 'flux'; species: Reference; value: Expression }
  | { kind: 'conserve'; members: Reactant[]; total: Expression }
  | { kind: 'compartment'; counter?: string; volume: Expression; species: string[] }
  | { kind: 'equation'; left: Expression; right: Expression }
  | { kind: 'table'; from: Expression; to: Expression }
  | { kind: 'initial'; body: Statement[] }
  | { kind: 'return' }
);

export interface CodeBlock {
  /** The keyword that opens it, such as `DERIVATIVE`. */
  kind: string;
  name: string;
  line: number;
  args: NmodlDeclaration[];
  body: Statement[];
}

export interface IonUse {
  ion: string;
  line: number;
  reads: string[];
  writes: string[];
  valence?: number;
}

export interface NmodlSyntax {
  isPointProcess: boolean;
  ions: IonUse[];
  /** The currents that no ion carries. An electrode's current counts inward. */
  currents: { name: string; inward: boolean }[];
  /** The one POINTER of a point process, which can only be the voltage of a presynaptic cell. */
  pointer?: string;
  sendsEvents: boolean;
  /** The names that RANGE and GLOBAL make visible. */
  exposed: string[];
  constants: Map<string, number>;
  parameters: NmodlDeclaration[];
  assigned: NmodlDeclaration[];
  states: NmodlDeclaration[];
  /** INITIAL, BREAKPOINT and NET_RECEIVE stand under those words, and other blocks under their names. */
  blocks: Map<string, CodeBlock>;
}

export function failAt(line: number, message: string): never {
  throw new FileError(`Line ${line}: ${message}`);
}
