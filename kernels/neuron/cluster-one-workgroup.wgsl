// A step of a system that fits one workgroup. Trees are solved by parallel tree contraction (Miller and Reif), which is
// Hines's elimination in an order that takes about log2(n) rounds.

const NONE = 0xffffffffu;

// Eliminates a node with at most one child, and couples that child to the parent. Nothing is subtracted from a
// conductance, so float32 loses no digits. The node keeps the weights of its neighbours' deltas, for `substitute`.
fn eliminate(node: u32, parent: u32, child: u32) {
  // Everything is loaded first, since a load cannot pass a store. The coupling to a missing neighbour is 0.
  let above = select(parent, node, parent == NONE);
  let below = select(child, node, child == NONE);
  let diagonal = load(DIAGONAL, node) + load(DIAGONAL_BELOW, node);
  let rhs = load(RHS, node) + load(RHS_BELOW, node);
  let up = load(COUPLING, node);
  let down = select(load(COUPLING, below), 0, child == NONE);
  let overParent = load(BASE, node) - load(BASE, above);
  let overChild = load(BASE, node) - load(BASE, below);
  let inverse = 1 / (diagonal + up + down);
  let parentDiagonal = load(DIAGONAL_BELOW, above) + up * inverse * diagonal;
  let parentRhs = load(RHS_BELOW, above) + up * inverse * (rhs + diagonal * overParent);
  let childDiagonal = load(DIAGONAL, below) + down * inverse * diagonal;
  let childRhs = load(RHS, below) + down * inverse * (rhs + diagonal * overChild);
  // Where a neighbour is missing, these stores go to the node itself, whose own values are written next.
  store(DIAGONAL_BELOW, above, parentDiagonal);
  store(RHS_BELOW, above, parentRhs);
  store(DIAGONAL, below, childDiagonal);
  store(RHS, below, childRhs);
  store(COUPLING, below, up * inverse * down);
  store(RHS, node, (rhs - up * overParent - down * overChild) * inverse);
  store(DIAGONAL, node, up * inverse);
  store(DIAGONAL_BELOW, node, down * inverse);
}

fn substitute(node: u32, parent: u32, child: u32) {
  var delta = load(RHS, node) + load(DIAGONAL, node) * load(RHS, parent);
  if child != NONE {
    delta += load(DIAGONAL_BELOW, node) * load(RHS, child);
  }
  store(RHS, node, delta);
}

// Nodes are numbered in order of elimination. Each has a record of its parent and its child at that time.
fn eliminateRound(first: u32, end: u32, local: u32) {
  for (var node = first + local; node < end; node += THREADS) {
    eliminate(node, tables[RECORDS + node], tables[RECORDS + NODES + node]);
  }
  barrier();
}

fn substituteRound(first: u32, end: u32, local: u32) {
  for (var node = first + local; node < end; node += THREADS) {
    substitute(node, tables[RECORDS + node], tables[RECORDS + NODES + node]);
  }
  barrier();
}

fn treeDelta(node: u32) -> f32 {
  if ROUNDS == 0 {
    return load(RHS, node) / load(DIAGONAL, node);
  }
  return load(RHS, node);
}

fn deltaOf(node: u32) -> f32 {
  if JUNCTIONS == 0 {
    return treeDelta(node);
  }
  return load(DELTA, node);
}

// Block-Jacobi iteration over the gap junctions, with Chebyshev acceleration. Each tree is a block.
fn iterate(local: u32, iterations: u32) {
  var weight = 1.0;
  for (var k = 0u; k < iterations; k++) {
    for (var node = local; node < NODES; node += THREADS) {
      let sums = withJunctions(node, DELTA);
      resetNode(node, sums.x, sums.y);
    }
    barrier();
    solveTrees(local);
    for (var node = local; node < NODES; node += THREADS) {
      let earlier = load(EARLIER_DELTA, node);
      store(EARLIER_DELTA, node, load(DELTA, node));
      store(DELTA, node, earlier + weight * (treeDelta(node) - earlier));
    }
    barrier();
    weight = nextWeight(weight, k);
  }
}

// `uniformIndex` is the system, in a form that the compiler knows to be the same throughout the workgroup.
fn stepSystem(uniformIndex: u32, local: u32, step: i32) {
  assembleAll(local, step, 0);
  barrier();
  if JUNCTIONS == 0 {
    solveTrees(local);
  } else {
    iterate(local, tables[JUNCTIONS + 5 * uniformIndex + 3]);
  }
  finishAll(local, step, 0);
  if NEIGHBOURS != 0 {
    barrier();
  }
}
