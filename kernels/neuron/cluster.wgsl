// A step of coupled compartments. A unit is a cell, or the cells that gap junctions join. The equations are in
// membrane.eq, and the tables in gpu/cluster-tables.ts.

@group(0) @binding(8) var<storage, read_write> scratch: array<f32>;

// Arrays by node, behind `load` and `store`. A node's ground and drive are each summed in two places, so that its
// parent and a child can be eliminated into it at once.
const GROUND = 0u;
const DRIVE = 1u;
const GROUND_BELOW = 2u;
const DRIVE_BELOW = 3u;
const LINK = 4u;
const LEVEL = 5u;
// With gap junctions only.
const OWN_GROUND = 6u;
const OWN_DRIVE = 7u;
const SHIFT = 8u;
const EARLIER_SHIFT = 9u;

const NONE = 0xffffffffu;

fn tableValue(at: u32) -> f32 {
  return bitcast<f32>(circuit[at]);
}

fn axial(node: u32) -> f32 {
  return tableValue(AXIAL + unit * AXIAL_PITCH + node);
}

fn enter(node: u32, ground: f32, drive: f32) {
  store(GROUND, node, ground);
  store(DRIVE, node, drive);
  if ROUNDS > 0 {
    store(GROUND_BELOW, node, 0);
    store(DRIVE_BELOW, node, 0);
    store(LINK, node, axial(node));
  }
}

fn setEquation(node: u32, ground: f32, drive: f32, level: f32) {
  store(LEVEL, node, level);
  if JUNCTIONS == 0 {
    enter(node, ground, drive);
  } else {
    store(OWN_GROUND, node, ground);
    store(OWN_DRIVE, node, drive);
    store(SHIFT, node, 0);
    store(EARLIER_SHIFT, node, 0);
  }
}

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

// A unit's junctions: where their starts, other ends and conductances lie, the iterations, and the squared radius.
fn junctionWord(word: u32) -> u32 {
  return circuit[JUNCTIONS + 5 * unit + word];
}

// Solves the trees again and again with their neighbours' latest shifts, accelerated by Chebyshev's weights.
fn iterate(local: u32, iterations: u32) {
  let starts = junctionWord(0);
  let others = junctionWord(1);
  let conductances = junctionWord(2);
  var weight = 1.0;
  for (var k = 0u; k < iterations; k++) {
    for (var node = local; node < NODES; node += THREADS) {
      var ground = load(OWN_GROUND, node);
      var drive = load(OWN_DRIVE, node);
      for (var i = circuit[starts + node]; i < circuit[starts + node + 1]; i++) {
        let other = circuit[others + i];
        ground += tableValue(conductances + i);
        drive += tableValue(conductances + i) * (opaque(load(LEVEL, other) - load(LEVEL, node)) + load(SHIFT, other));
      }
      enter(node, ground, drive);
    }
    meet();
    solveTrees(local);
    for (var node = local; node < NODES; node += THREADS) {
      let earlier = load(EARLIER_SHIFT, node);
      store(EARLIER_SHIFT, node, load(SHIFT, node));
      store(SHIFT, node, earlier + weight * (treeShift(node) - earlier));
    }
    meet();
    weight = 1 / (1 - bitcast<f32>(junctionWord(4)) * select(weight / 4, 0.5, k == 0));
  }
}

// Keeps a compiler from adding a small shift to a large level before the levels have cancelled.
fn opaque(x: f32) -> f32 {
  return max(x, -1e30);
}

fn across(other: u32, node: u32) -> f32 {
  return opaque(load(LEVEL, other) - load(LEVEL, node)) + shiftOf(other) - shiftOf(node);
}

// The current into a node from its neighbours. Each is listed with the node whose `axial` joins them.
fn inflowOf(node: u32) -> f32 {
  var sum = 0.0;
  for (var at = circuit[NEIGHBOURS + node]; at < circuit[NEIGHBOURS + node + 1]; at += 2) {
    sum += axial(circuit[NEIGHBOURS + at + 1]) * across(circuit[NEIGHBOURS + at], node);
  }
  if JUNCTIONS != 0 {
    for (var i = circuit[junctionWord(0) + node]; i < circuit[junctionWord(0) + node + 1]; i++) {
      sum += tableValue(junctionWord(2) + i) * across(circuit[junctionWord(1) + i], node);
    }
  }
  return sum;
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
