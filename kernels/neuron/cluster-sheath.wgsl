// A step of a myelinated fibre, by block cyclic reduction. The nodes are numbered along the fibre. Each has two unknowns:
// the changes of the voltages across its membrane and across its myelin. With y = base + delta, its equation is
// own·delta = rhs + before·(the y before − y) + after·(the y after − y).

// The first entries of `own`, `rhs` and `base` lie in DIAGONAL, RHS and BASE. These name the other arrays.
const OWN_REST = 2u;
const SHEATH_RHS = 6u;
const SHEATH_BASE = 7u;
const BEFORE = 8u;
const AFTER = 12u;

struct Row {
  own: mat2x2f,
  before: mat2x2f,
  after: mat2x2f,
  rhs: vec2f,
}

fn loadBlock(first: u32, rest: u32, node: u32) -> mat2x2f {
  return mat2x2f(load(first, node), load(rest, node), load(rest + 1, node), load(rest + 2, node));
}

fn storeBlock(first: u32, rest: u32, node: u32, block: mat2x2f) {
  store(first, node, block[0][0]);
  store(rest, node, block[0][1]);
  store(rest + 1, node, block[1][0]);
  store(rest + 2, node, block[1][1]);
}

fn loadRhs(node: u32) -> vec2f {
  return vec2f(load(RHS, node), load(SHEATH_RHS, node));
}

fn storeRhs(node: u32, rhs: vec2f) {
  store(RHS, node, rhs.x);
  store(SHEATH_RHS, node, rhs.y);
}

fn loadRow(node: u32) -> Row {
  return Row(loadBlock(DIAGONAL, OWN_REST, node), loadBlock(BEFORE, BEFORE + 1, node), loadBlock(AFTER, AFTER + 1, node), loadRhs(node));
}

fn storeRow(node: u32, row: Row) {
  storeBlock(DIAGONAL, OWN_REST, node, row.own);
  storeBlock(BEFORE, BEFORE + 1, node, row.before);
  storeBlock(AFTER, AFTER + 1, node, row.after);
  storeRhs(node, row.rhs);
}

fn baseOver(node: u32, other: u32) -> vec2f {
  return vec2f(opaque(load(BASE, node) - load(BASE, other)), opaque(load(SHEATH_BASE, node) - load(SHEATH_BASE, other)));
}

fn inverseOf(row: Row) -> mat2x2f {
  let m = row.own + row.before + row.after;
  return mat2x2f(m[1][1], -m[0][1], -m[1][0], m[0][0]) * (1 / determinant(m));
}

// Current along the axon follows the sum of the two voltages, and current along the periaxonal space follows the second.
fn couplingBefore(node: u32) -> mat2x2f {
  if node == 0 || node == NODES {
    return mat2x2f();
  }
  let axon = axial(node);
  return mat2x2f(axon, axon, axon, axon + tableValue(SHEATH_AXIAL + system * SHEATH_PITCH + node));
}

fn setEquations(node: u32, diagonal: f32, rhs: f32, base: f32, sheathDiagonal: f32, sheathRhs: f32, sheathBase: f32) {
  storeRow(node, Row(mat2x2f(diagonal, 0, 0, sheathDiagonal), couplingBefore(node), couplingBefore(node + 1), vec2f(rhs, sheathRhs)));
  store(BASE, node, base);
  store(SHEATH_BASE, node, sheathBase);
}

// Every other node that is left takes in its two neighbours. The coupling to a missing one is 0.
fn reduceRound(stride: u32, local: u32) {
  for (var node = 2 * stride * (local + 1) - 1; node < NODES; node += 2 * stride * THREADS) {
    let first = node - stride;
    let second = select(first, node + stride, node + stride < NODES);
    let row = loadRow(node);
    let left = loadRow(first);
    let right = loadRow(second);
    let fromLeft = row.before * inverseOf(left);
    let fromRight = row.after * inverseOf(right);
    let rhs = row.rhs + fromLeft * (left.rhs + left.own * baseOver(first, node)) + fromRight * (right.rhs + right.own * baseOver(second, node));
    storeRow(node, Row(row.own + fromLeft * left.own + fromRight * right.own, fromLeft * left.before, fromRight * right.after, rhs));
  }
  barrier();
}

// Each node's rhs becomes its deltas.
fn substituteRound(stride: u32, local: u32) {
  for (var node = stride * (2 * local + 1) - 1; node < NODES; node += 2 * stride * THREADS) {
    let first = select(node, node - stride, node >= stride);
    let second = select(node, node + stride, node + stride < NODES);
    let row = loadRow(node);
    let inflow = row.before * (baseOver(first, node) + loadRhs(first)) + row.after * (baseOver(second, node) + loadRhs(second));
    storeRhs(node, inverseOf(row) * (row.rhs + inflow));
  }
  barrier();
}

fn deltaOf(node: u32) -> f32 {
  return load(RHS, node);
}

fn sheathDeltaOf(node: u32) -> f32 {
  return load(SHEATH_RHS, node);
}

fn stepSystem(uniformIndex: u32, local: u32, step: i32) {
  assembleAll(local, step, 0);
  barrier();
  addAttached(local);
  solveFibre(local);
  finishAll(local, step, 0);
  followHosts(local, step);
}
