// The equations of a system whose nodes all lie in the arrays of cluster.wgsl, with their gap junctions.

// These arrays exist only with gap junctions.
const OWN_DIAGONAL = 6u;
const OWN_RHS = 7u;
const DELTA = 8u;
const EARLIER_DELTA = 9u;

fn resetNode(node: u32, diagonal: f32, rhs: f32) {
  store(DIAGONAL, node, diagonal);
  store(RHS, node, rhs);
  if ROUNDS > 0 {
    store(DIAGONAL_BELOW, node, 0);
    store(RHS_BELOW, node, 0);
    store(COUPLING, node, axial(node));
  }
}

fn setEquation(node: u32, diagonal: f32, rhs: f32, base: f32) {
  store(BASE, node, base);
  if JUNCTIONS == 0 {
    resetNode(node, diagonal, rhs);
  } else {
    store(OWN_DIAGONAL, node, diagonal);
    store(OWN_RHS, node, rhs);
    store(DELTA, node, 0);
    store(EARLIER_DELTA, node, 0);
  }
}

// A system's junctions have five words: the offsets of their starts, other ends and conductances, the number of
// iterations, and the squared spectral radius.
fn junctionWord(word: u32) -> u32 {
  return tables[JUNCTIONS + 5 * system + word];
}

// Gives a node's diagonal and rhs with its junctions, whose other ends have the deltas in the array `deltas`.
fn withJunctions(node: u32, deltas: u32) -> vec2f {
  let starts = junctionWord(0) + node;
  let others = junctionWord(1);
  let conductances = junctionWord(2);
  var sums = vec2f(load(OWN_DIAGONAL, node), load(OWN_RHS, node));
  for (var i = tables[starts]; i < tables[starts + 1]; i++) {
    let other = tables[others + i];
    sums += tableValue(conductances + i) * vec2f(1, opaque(load(BASE, other) - load(BASE, node)) + load(deltas, other));
  }
  return sums;
}

// Gives Chebyshev's weight for the iteration after the k-th.
fn nextWeight(weight: f32, k: u32) -> f32 {
  return 1 / (1 - bitcast<f32>(junctionWord(4)) * select(weight / 4, 0.5, k == 0));
}

fn voltageAcross(other: u32, node: u32) -> f32 {
  return opaque(load(BASE, other) - load(BASE, node)) + deltaOf(other) - deltaOf(node);
}

// Gives the current into a node from its neighbours. Each is listed with the node whose `axial` joins the two.
fn inflowOf(node: u32) -> f32 {
  var sum = attachedInflow(node);
  for (var at = tables[NEIGHBOURS + node]; at < tables[NEIGHBOURS + node + 1]; at += 2) {
    sum += axial(tables[NEIGHBOURS + at + 1]) * voltageAcross(tables[NEIGHBOURS + at], node);
  }
  if JUNCTIONS != 0 {
    for (var i = tables[junctionWord(0) + node]; i < tables[junctionWord(0) + node + 1]; i++) {
      sum += tableValue(junctionWord(2) + i) * voltageAcross(tables[junctionWord(1) + i], node);
    }
  }
  return sum;
}
