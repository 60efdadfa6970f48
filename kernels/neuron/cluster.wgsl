// What coupled compartments share. A unit is a cell, or the cells that gap junctions join. The equations are in
// membrane.eq, and the tables in gpu/cluster-tables.ts.

@group(0) @binding(9) var<storage, read_write> scratch: array<f32>;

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

// A unit's junctions: where their starts, other ends and conductances lie, the iterations, and the squared radius.
fn junctionWord(word: u32) -> u32 {
  return circuit[JUNCTIONS + 5 * unit + word];
}

// A node's ground and drive with its junctions, whose other ends have the shifts in the array `shifts`.
fn withJunctions(node: u32, shifts: u32) -> vec2f {
  let starts = junctionWord(0) + node;
  let others = junctionWord(1);
  let conductances = junctionWord(2);
  var sums = vec2f(load(OWN_GROUND, node), load(OWN_DRIVE, node));
  for (var i = circuit[starts]; i < circuit[starts + 1]; i++) {
    let other = circuit[others + i];
    sums += tableValue(conductances + i) * vec2f(1, opaque(load(LEVEL, other) - load(LEVEL, node)) + load(shifts, other));
  }
  return sums;
}

// Chebyshev's weight for the iteration after the k-th.
fn nextWeight(weight: f32, k: u32) -> f32 {
  return 1 / (1 - bitcast<f32>(junctionWord(4)) * select(weight / 4, 0.5, k == 0));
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
