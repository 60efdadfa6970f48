// A step of a large unit with gap junctions and no trees. It is spread over many workgroups, so each phase is a
// dispatch: the assembly, each iteration, and the finish. Iterations write the two arrays of shifts in turn.

fn shiftOf(node: u32) -> f32 {
  return load(SHIFT + junctionWord(3) % 2, node);
}

fn iterate(node: u32, k: u32) {
  if k >= junctionWord(3) {
    return;
  }
  var weight = 1.0;
  for (var i = 0u; i < k; i++) {
    weight = nextWeight(weight, i);
  }
  let sums = withJunctions(node, SHIFT + k % 2);
  let earlier = load(EARLIER_SHIFT - k % 2, node);
  store(EARLIER_SHIFT - k % 2, node, earlier + weight * (sums.y / sums.x - earlier));
}

fn stepUnit(own: u32, local: u32, step: i32) {
  if phase == 0 {
    assembleAll(local, step, 0);
  } else if phase < PHASES - 1 {
    iterateAll(local, phase - 1);
  } else {
    finishAll(local, step, 0);
  }
}
