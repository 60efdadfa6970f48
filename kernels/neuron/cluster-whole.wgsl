// A step of a unit that one workgroup takes whole.

const NONE = 0xffffffffu;

// Takes out a node with at most one child, and links that child to the parent. Nothing is subtracted from a
// conductance, so float32 loses no digits. The node keeps its neighbours' shares in its shift, for `substitute`.
fn eliminate(node: u32, parent: u32, child: u32) {
  // Everything is loaded first, since a load cannot pass a store. A missing neighbour's link is 0.
  let above = select(parent, node, parent == NONE);
  let below = select(child, node, child == NONE);
  let ground = load(GROUND, node) + load(GROUND_BELOW, node);
  let drive = load(DRIVE, node) + load(DRIVE_BELOW, node);
  let up = load(LINK, node);
  let down = select(load(LINK, below), 0, child == NONE);
  let overParent = load(LEVEL, node) - load(LEVEL, above);
  let overChild = load(LEVEL, node) - load(LEVEL, below);
  let inverse = 1 / (ground + up + down);
  let parentGround = load(GROUND_BELOW, above) + up * inverse * ground;
  let parentDrive = load(DRIVE_BELOW, above) + up * inverse * (drive + ground * overParent);
  let childGround = load(GROUND, below) + down * inverse * ground;
  let childDrive = load(DRIVE, below) + down * inverse * (drive + ground * overChild);
  // Where a neighbour is missing these go to the node itself, which needs them no more.
  store(GROUND_BELOW, above, parentGround);
  store(DRIVE_BELOW, above, parentDrive);
  store(GROUND, below, childGround);
  store(DRIVE, below, childDrive);
  store(LINK, below, up * inverse * down);
  store(DRIVE, node, (drive - up * overParent - down * overChild) * inverse);
  store(GROUND, node, up * inverse);
  store(GROUND_BELOW, node, down * inverse);
}

fn substitute(node: u32, parent: u32, child: u32) {
  var shift = load(DRIVE, node) + load(GROUND, node) * load(DRIVE, parent);
  if child != NONE {
    shift += load(GROUND_BELOW, node) * load(DRIVE, child);
  }
  store(DRIVE, node, shift);
}

// Nodes are numbered in the order in which they go. Each has a record of its parent and its child at that time.
fn eliminateRound(first: u32, end: u32, local: u32) {
  for (var node = first + local; node < end; node += THREADS) {
    eliminate(node, circuit[RECORDS + node], circuit[RECORDS + NODES + node]);
  }
  meet();
}

fn substituteRound(first: u32, end: u32, local: u32) {
  for (var node = first + local; node < end; node += THREADS) {
    substitute(node, circuit[RECORDS + node], circuit[RECORDS + NODES + node]);
  }
  meet();
}

fn treeShift(node: u32) -> f32 {
  if ROUNDS == 0 {
    return load(DRIVE, node) / load(GROUND, node);
  }
  return load(DRIVE, node);
}

fn shiftOf(node: u32) -> f32 {
  if JUNCTIONS == 0 {
    return treeShift(node);
  }
  return load(SHIFT, node);
}

// Solves the trees again and again with their neighbours' latest shifts, accelerated by Chebyshev's weights.
fn iterate(local: u32, iterations: u32) {
  var weight = 1.0;
  for (var k = 0u; k < iterations; k++) {
    for (var node = local; node < NODES; node += THREADS) {
      let sums = withJunctions(node, SHIFT);
      enter(node, sums.x, sums.y);
    }
    meet();
    solveTrees(local);
    for (var node = local; node < NODES; node += THREADS) {
      let earlier = load(EARLIER_SHIFT, node);
      store(EARLIER_SHIFT, node, load(SHIFT, node));
      store(SHIFT, node, earlier + weight * (treeShift(node) - earlier));
    }
    meet();
    weight = nextWeight(weight, k);
  }
}

// `own` is the unit, in a form that the compiler knows to be the same throughout the workgroup.
fn stepUnit(own: u32, local: u32, step: i32) {
  assembleAll(local, step, 0);
  meet();
  if JUNCTIONS == 0 {
    solveTrees(local);
  } else {
    iterate(local, circuit[JUNCTIONS + 5 * own + 3]);
  }
  finishAll(local, step, 0);
  if NEIGHBOURS != 0 {
    meet();
  }
}
