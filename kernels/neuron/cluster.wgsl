// The parts that all solves of a cluster share. A system is a cell, or the cells that are joined. The
// equations are in membrane.eq, and the tables in src/engine/neuron/gpu/cluster-tables.ts.

@group(0) @binding(9) var<storage, read_write> scratch: array<f32>;

const NONE = 0xffffffffu;

// These name the arrays by node that `load` and `store` reach. A node's diagonal and rhs are each summed in two arrays,
// so that its parent and a child can be eliminated into it at once.
const DIAGONAL = 0u;
const RHS = 1u;
const DIAGONAL_BELOW = 2u;
const RHS_BELOW = 3u;
const COUPLING = 4u;
const BASE = 5u;

fn tableValue(at: u32) -> f32 {
  return bitcast<f32>(tables[at]);
}

fn axial(node: u32) -> f32 {
  return tableValue(AXIAL + system * AXIAL_PITCH + node);
}

// Keeps a compiler from adding a small delta to a large base before the bases have cancelled.
fn opaque(x: f32) -> f32 {
  return max(x, -1e30);
}
