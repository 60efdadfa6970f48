// The step of one vector of four neighbouring cells. The equations of acoustics.eq are printed into it.

// The values along one axis, centred on the cells. A density is that of the link to the next cell.
alias Stencil = array<vec4f, ORDER + 1>;

struct Cell {
  {{fields}}
  stepStiffness: vec4f,
  // These two are summed over the axes in each step.
  laplacian: vec4f, absorbed: vec4f,
}

struct Layer {
  low: vec4f, part: vec4f, high: vec4f,
  lowAbsorption: vec4f, partAbsorption: vec4f, highAbsorption: vec4f, lag: vec4f,
}

@group(0) @binding(3) var<storage, read_write> state: array<vec4f>;
@group(0) @binding(4) var<storage, read> medium: array<vec4f>;

// Where the member's buffers begin, in vectors.
var<private> stateAt: u32;
var<private> mediumAt: u32;

fn enterMember(member: u32) {
  stateAt = member * (STATE_LENGTH / 4u);
  mediumAt = member * (tables[MEDIUM_STEP] / 4u);
}

fn addLaplacian(cell: ptr<function, Cell>, pressure: Stencil, density: Stencil) {
{{laplacian}}
}

fn absorb(cell: ptr<function, Cell>, layer: ptr<function, Layer>, pressure: Stencil, density: Stencil, stepFraction: f32) {
{{absorb}}
}

fn setStepFraction(cell: ptr<function, Cell>, stepFraction: f32) {
{{stepStiffness}}
}

fn finish(cell: ptr<function, Cell>, weight: f32) {
{{finish}}
}

// In a piecewise constant medium, one value stands for a whole cache line of equal values, which is then not read.
fn stiffnessAt(at: u32) -> vec4f {
  if (HOMOGENEOUS) {
    let homogeneous = medium[mediumAt + HOMOGENEOUS_VECTOR + at / 32u][at / 8u % 4u];
    if (homogeneous > 0) { return vec4f(homogeneous); }
  }
  return medium[mediumAt + at];
}

// A cell has three parts, of which a step may need only the first. `at` counts vectors from the start of an array that
// covers the whole block.
fn loadMotion(cell: ptr<function, Cell>, at: u32) { {{loadMotion}} }
fn loadLoss(cell: ptr<function, Cell>, at: u32) { {{loadLoss}} }
fn loadMaps(cell: ptr<function, Cell>, at: u32) { {{loadMaps}} }

fn storeMotion(at: u32, cell: Cell) { {{storeMotion}} }
fn storeLoss(at: u32, cell: Cell) { {{storeLoss}} }
fn storeMaps(at: u32, cell: Cell) { {{storeMaps}} }

fn loadCell(at: u32) -> Cell {
  var cell: Cell;
  loadMotion(&cell, at);
  loadLoss(&cell, at);
  loadMaps(&cell, at);
  cell.stiffness = stiffnessAt(at);
  return cell;
}

fn storeCell(at: u32, cell: Cell) {
  storeMotion(at, cell);
  storeLoss(at, cell);
  storeMaps(at, cell);
}

// Adds a source's injection to the cells that `here` selects.
fn inject(cell: ptr<function, Cell>, pressure: vec4f, rate: vec4f, here: vec4<bool>) {
{{inject}}
}

fn densityAt(dim: u32, at: u32) -> vec4f {
  if (DENSITY) { return medium[mediumAt + DENSITY_VECTORS[dim] + at]; }
  return vec4f(1);
}

// The two PMLs of one dimension, in vectors. Their state leaves out the cells between `open.x` and `open.y`.
struct Slab { present: bool, open: vec2u, steps: vec3u, states: vec3u, absorptions: vec3u }

fn inLayer(slab: Slab, place: u32) -> bool {
  return slab.present && (place < slab.open.x || place >= slab.open.y);
}

fn layerAt(slab: Slab, dim: u32, cell: vec3u) -> u32 {
  let gap = select(0u, slab.open.y - slab.open.x, cell[dim] >= slab.open.y);
  return stateAt + dot(cell, slab.steps) - gap * slab.steps[dim];
}

fn loadLayer(slab: Slab, dim: u32, cell: vec3u) -> Layer {
  let s = slab.states + layerAt(slab, dim, cell);
  let a = slab.absorptions + mediumAt + cell[dim];
  return Layer(state[s.x], state[s.y], state[s.z], medium[a.x], medium[a.y], medium[a.z], medium[mediumAt + LAG_VECTOR]);
}

fn storeLayer(slab: Slab, dim: u32, cell: vec3u, layer: Layer) {
  let s = slab.states + layerAt(slab, dim, cell);
  {{stored}}[s.x] = layer.low;
  {{stored}}[s.y] = layer.part;
  {{stored}}[s.z] = layer.high;
}

// The stencil along a row, from three consecutive vectors.
fn alongRow(before: vec4f, own: vec4f, after: vec4f) -> Stencil {
  return Stencil({{alongRow}});
}

fn densityRow(at: u32) -> Stencil { return alongRow(densityAt(2u, at - 1u), densityAt(2u, at), densityAt(2u, at + 1u)); }
