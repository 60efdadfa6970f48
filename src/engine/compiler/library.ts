import common from '../../../kernels/math/common.eq?raw';
import f32 from '../../../kernels/math/f32.eq?raw';
import f64 from '../../../kernels/math/f64.eq?raw';
import wasm from '../../../kernels/math/wasm.eq?raw';
import { present } from '../../core/assert';
import type { Precision } from '../../core/experiment/experiment';
import { parseEquation } from '../../core/formula/parse';
import type { Formula } from '../../core/formula/tree';

export interface Definition {
  parameters: string[];
  result: Formula;
  locals: Map<string, Formula>;
}

export type EquationLibrary = Map<string, Definition>;

/**
 * Reads an .eq file. A definition is `name(a, b) = formula` or `name = formula` at the start of a line.
 * Indented lines below it define its local names, in any order. `#` starts a comment.
 */
function parseLibrary(text: string): EquationLibrary {
  const library: EquationLibrary = new Map();
  let current: Definition | undefined;
  for (const line of text.replace(/#.*/g, '').split(/\r?\n/)) {
    if (line.trim() === '') continue;
    const [, indent, name, list, formula] = present(
      /^(\s*)(\w+)((?:\(.*?\))?) = (.*)$/.exec(line),
      `the "=" in ${line}`,
    );
    if (indent) {
      present(current, `a definition above ${name}`).locals.set(name, parseEquation(formula));
    } else {
      current = { parameters: list.match(/\w+/g) ?? [], result: parseEquation(formula), locals: new Map() };
      library.set(name, current);
    }
  }
  return library;
}

/** Builds a library from a model's own equations and the mathematical functions that the target lacks. */
export function libraryFor(target: 'wgsl' | 'wasm', precision: Precision, ...equations: string[]): EquationLibrary {
  return parseLibrary(
    [common, precision === 'f32' ? f32 : f64, target === 'wasm' ? wasm : '', ...equations].join('\n'),
  );
}
