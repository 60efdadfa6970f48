// Parallel tree contraction (Miller and Reif), which is Hines's elimination in an order that takes about log2(n) rounds.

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
