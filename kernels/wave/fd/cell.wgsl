// The step of four cells that lie side by side, around the equations of acoustics.eq.

// Values along one axis, with the cells' own in the middle. A density is that of the link to the next cell.
alias Near = array<vec4f, ORDER + 1>;

struct Cell {
  {{fields}}
  pull: vec4f,
  // Summed over the axes, in each step.
  curvature: vec4f, absorbed: vec4f,
}

struct Layer {
  low: vec4f, part: vec4f, high: vec4f,
  lowAbsorption: vec4f, partAbsorption: vec4f, highAbsorption: vec4f, lag: vec4f,
}

@group(0) @binding(3) var<storage, read_write> state: array<vec4f>;
@group(0) @binding(4) var<storage, read> medium: array<vec4f>;

// Where the lane's buffers begin, in vectors.
var<private> stateAt: u32;
var<private> mediumAt: u32;

fn enterMember(member: u32) {
  stateAt = member * (STATE_LENGTH / 4u);
  mediumAt = member * (tables[MEDIUM_STEP] / 4u);
}

fn bend(cell: ptr<function, Cell>, pressure: Near, density: Near) {
{{curvature}}
}

fn absorb(cell: ptr<function, Cell>, layer: ptr<function, Layer>, pressure: Near, density: Near, stride: f32) {
{{absorb}}
}

fn setStride(cell: ptr<function, Cell>, stride: f32) {
{{pull}}
}

fn finish(cell: ptr<function, Cell>, weight: f32) {
{{finish}}
}

// In a medium of even regions, a cache line of equal values is not read: one value stands for it.
fn stiffnessAt(at: u32) -> vec4f {
  if (HOMOGENEOUS) {
    let homogeneous = medium[mediumAt + HOMOGENEOUS_VECTOR + at / 32u][at / 8u % 4u];
    if (homogeneous > 0) { return vec4f(homogeneous); }
  }
  return medium[mediumAt + at];
}

// `at` counts vectors from the start of a sheet that covers the whole block.
fn loadCell(at: u32) -> Cell {
  var cell: Cell;
{{load}}
  return cell;
}

fn storeCell(at: u32, cell: Cell) {
{{store}}
}

// Adds what a source gives to some of the cells.
fn drive(cell: ptr<function, Cell>, pressure: vec4f, rate: vec4f, here: vec4<bool>) {
{{drive}}
}

fn densityAt(span: u32, at: u32) -> vec4f {
  if (DENSITY) { return medium[mediumAt + DENSITY_VECTORS[span] + at]; }
  return vec4f(1);
}

// The absorbing layers of one span, in vectors. Its state leaves out the cells between `open.x` and `open.y`.
struct Slab { present: bool, open: vec2u, steps: vec3u, states: vec3u, absorptions: vec3u }

fn inLayer(slab: Slab, place: u32) -> bool {
  return slab.present && (place < slab.open.x || place >= slab.open.y);
}

fn layerAt(slab: Slab, span: u32, cell: vec3u) -> u32 {
  let gap = select(0u, slab.open.y - slab.open.x, cell[span] >= slab.open.y);
  return stateAt + dot(cell, slab.steps) - gap * slab.steps[span];
}

fn loadLayer(slab: Slab, span: u32, cell: vec3u) -> Layer {
  let s = slab.states + layerAt(slab, span, cell);
  let a = slab.absorptions + mediumAt + cell[span];
  return Layer(state[s.x], state[s.y], state[s.z], medium[a.x], medium[a.y], medium[a.z], medium[mediumAt + LAG_VECTOR]);
}

fn storeLayer(slab: Slab, span: u32, cell: vec3u, layer: Layer) {
  let s = slab.states + layerAt(slab, span, cell);
  {{stored}}[s.x] = layer.low;
  {{stored}}[s.y] = layer.part;
  {{stored}}[s.z] = layer.high;
}

// The values along a row, from three vectors that follow each other.
fn alongRow(before: vec4f, own: vec4f, after: vec4f) -> Near {
  return Near({{alongRow}});
}

fn densityRow(at: u32) -> Near { return alongRow(densityAt(2u, at - 1u), densityAt(2u, at), densityAt(2u, at + 1u)); }
