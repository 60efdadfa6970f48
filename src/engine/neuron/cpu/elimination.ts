/**
 * Orders Hines's elimination, as triples of a node, the neighbour that it is eliminated into, and the node whose
 * `axial` joins them. Leaves are taken from all sides in turn, so that a division does not wait for the one before. The
 * last node of each tree is its root.
 */
export function eliminationOrder(parent: Int32Array): { order: Int32Array; roots: Int32Array } {
  const degree = new Int32Array(parent.length);
  // The XOR of a node's remaining neighbours is the last one, once only one remains.
  const neighbours = new Int32Array(parent.length);
  parent.forEach((above, node) => {
    if (above < 0) return;
    degree[node]++;
    degree[above]++;
    neighbours[node] ^= above;
    neighbours[above] ^= node;
  });
  const queue = [...parent.keys()].filter((node) => degree[node] <= 1);
  const order: number[] = [];
  const roots: number[] = [];
  for (const node of queue) {
    if (degree[node] === 0) {
      roots.push(node);
      continue;
    }
    const into = neighbours[node];
    order.push(node, into, parent[node] === into ? node : into);
    neighbours[into] ^= node;
    if (--degree[into] === 1) queue.push(into);
  }
  return { order: Int32Array.from(order), roots: Int32Array.from(roots) };
}
