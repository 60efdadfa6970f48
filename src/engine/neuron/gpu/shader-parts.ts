/** The code that the neuron shaders share. Names in shaders are made from indices, never from a user's text. */
import batch from '../../../../kernels/neuron/batch.wgsl?raw';
import outputs from '../../../../kernels/neuron/outputs.wgsl?raw';
import { printWgsl, wgslName } from '../../compiler/wgsl';
import type { BindingKind } from '../../backend/gpu/backend';
import type { CellProgram } from '../program/cell';

export const PREAMBLE = batch + outputs;
export const PREAMBLE_BINDINGS: BindingKind[] = ['uniform', 'storage', 'storage', 'read-only-storage', 'storage'];

/** Prints the statements that write a lane's samples to `row`. */
export function printProbes(program: CellProgram, input: (name: string) => string): string {
  const probeSets = program.observed().map(({ number, stores }) => {
    const writes = stores.map(({ index, value }) => `  samples[row + u32(${wgslName(index)})] = ${wgslName(value)};`);
    const values = printWgsl(
      stores.flatMap(({ index, value }) => [index, value]),
      input,
    );
    return `if ${input(number.name)} >= 0 {\n${values}\n${writes.join('\n')}\n}`;
  });
  return probeSets.join('\n');
}
