import { THREEFRY } from '../../core/random';
import type { Graph, Node } from './graph';

/** `threefry` of core/random.ts, as kernel code. */
export function randomWords(graph: Graph, seed: Node, stream: Node, entity: Node, step: Node): [Node, Node] {
  const add = (a: Node, b: Node | number): Node => graph.call('add', a, b);
  const xor = (a: Node, b: Node | number): Node => graph.call('xor', a, b);
  const keys = [seed, stream, xor(xor(seed, stream), THREEFRY.parity)];
  let [a, b] = [add(entity, seed), add(step, stream)];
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
