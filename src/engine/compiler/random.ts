import { THREEFRY } from '../../core/random';
import type { Graph, Node } from './graph';

/** Builds the Threefry-2x32 counter-based generator as kernel code. It matches `threefry` in core. */
export function randomWords(graph: Graph, seed: Node, stream: Node, entity: Node, step: Node): [Node, Node] {
  const add = (a: Node, b: Node | number): Node => graph.call('add', a, b);
  const xor = (a: Node, b: Node | number): Node => graph.call('xor', a, b);
  const keys = [seed, stream, xor(xor(seed, stream), THREEFRY.parity)];
  let a = add(entity, seed);
  let b = add(step, stream);
  for (let round = 0; round < THREEFRY.rounds; round++) {
    a = add(a, b);
    b = xor(graph.withImmediate('rotateLeft', b, THREEFRY.rotations[round % 8]), a);
    if (round % 4 === 3) {
      const injection = (round + 1) / 4;
      a = add(a, keys[injection % 3]);
      b = add(b, add(keys[(injection + 1) % 3], injection));
    }
  }
  return [a, b];
}
