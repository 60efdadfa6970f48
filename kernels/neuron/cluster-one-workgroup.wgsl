// A step of a system that fits one workgroup. Its trees are solved by the rounds of cluster-contraction.wgsl.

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
  addAttached(local);
  if JUNCTIONS == 0 {
    solveTrees(local);
  } else {
    iterate(local, tables[JUNCTIONS + 5 * uniformIndex + 3]);
  }
  finishAll(local, step, 0);
  followHosts(local, step);
  if NEIGHBOURS != 0 {
    barrier();
  }
}
