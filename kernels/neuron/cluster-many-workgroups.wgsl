// A step of a large system with gap junctions and no trees, by Jacobi iteration with Chebyshev acceleration. The system
// spans many workgroups, so each phase is a dispatch: the assembly, each iteration, and the finish. Iterations write
// the two arrays of deltas in turn.

fn deltaOf(node: u32) -> f32 {
  return load(DELTA + junctionWord(3) % 2, node);
}

fn iterate(node: u32, k: u32) {
  if k >= junctionWord(3) {
    return;
  }
  var weight = 1.0;
  for (var i = 0u; i < k; i++) {
    weight = nextWeight(weight, i);
  }
  let sums = withJunctions(node, DELTA + k % 2);
  let earlier = load(EARLIER_DELTA - k % 2, node);
  store(EARLIER_DELTA - k % 2, node, earlier + weight * (sums.y / sums.x - earlier));
}

fn stepSystem(uniformIndex: u32, local: u32, step: i32) {
  if phase == 0 {
    assembleAll(local, step, 0);
  } else if phase < PHASES - 1 {
    iterateAll(local, phase - 1);
  } else {
    finishAll(local, step, 0);
  }
}
