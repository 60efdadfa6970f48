/** What the shaders of uncoupled cells and of clusters share. Names in them are made from indices, never from a user's text. */
import batch from '../../../../kernels/neuron/batch.wgsl?raw';
import outputs from '../../../../kernels/neuron/outputs.wgsl?raw';
import send from '../../../../kernels/neuron/send.wgsl?raw';
import type { Group } from '../../../core/neuron/plan';
import { printWgsl, wgslName } from '../../compiler/wgsl';
import type { BindingKind } from '../../gpu/backend';
import { ROUTE_WORDS, type Post } from '../post';
import type { CellProgram } from '../program/cell';

const OUTBOX_SIZE = 64;
export const OUTBOX_BYTES = 20 * OUTBOX_SIZE + 64;

/** Those of batch.wgsl and outputs.wgsl. */
export const COMMON_BINDINGS: BindingKind[] = [
  'record',
  'storage',
  'storage',
  'read-only-storage',
  'storage',
  'read-only-storage',
  'storage',
];

export function preamble(sends: boolean): string {
  const sending = [`const OUTBOX_SIZE = ${OUTBOX_SIZE}u;`, `const ROUTE_WORDS = ${ROUTE_WORDS}u;`, send];
  const endEpoch = `fn endEpoch(local: u32, threads: u32) { ${sends ? 'emptyOutbox(local, threads);' : ''} }`;
  return [batch, outputs, ...(sends ? sending : []), endEpoch].join('\n');
}

/** Takes what has arrived in an inbox for `lane` at `step`. */
export function arrivals(group: Group, post: Post, inbox: number): string {
  const { at, rows, pitch } = post.inboxes(group)[inbox].ring;
  return `takeArrivals(${at}u + u32(step) % ${rows}u * ${pitch}u + lane / ${group.compartments}u)`;
}

/** Sends the spike of `lane`, if `part` is one. */
export function sending({ size, compartments }: Group, { at, count }: Post['routes'][number], part: string): string {
  return count > 0
    ? `if ${part} > 0 { send(${at}u, ${count}u, ${size}u, lane / ${compartments}u, step, ${part}); }`
    : '';
}

/** Writes a lane's samples to `row`. */
export function observing(program: CellProgram, input: (name: string) => string): string {
  const taps = program.observed().map(({ number, stores }) => {
    const writes = stores.map(({ index, value }) => `  samples[row + u32(${wgslName(index)})] = ${wgslName(value)};`);
    const values = printWgsl(
      stores.flatMap(({ index, value }) => [index, value]),
      input,
    );
    return `if ${input(number.name)} >= 0 {\n${values}\n${writes.join('\n')}\n}`;
  });
  return taps.join('\n');
}
