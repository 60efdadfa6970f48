// One step of a block. An invocation takes one vector of a row through a run of planes, and keeps the values along
// that way in registers. Its neighbours within a plane come from the cache, so a workgroup covers a compact tile.

struct Step { stride: f32, weight: f32 }

@group(0) @binding(0) var<uniform> step: Step;
@group(0) @binding(1) var<storage, read> now: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> next: array<vec4f>;

var<private> pressureLane: u32;

fn pressureVector(at: u32) -> vec4f { return now[pressureLane + at]; }
fn pressureAt(at: u32) -> f32 { return now[at / 4u][at % 4u]; }

fn pressuresAlong(at: u32, apart: u32) -> Near { return Near({{pressuresAlong}}); }
fn densitiesAlong(at: u32, apart: u32) -> Near { return Near({{densitiesAlong}}); }
fn movedOn(near: Near, ahead: vec4f) -> Near { return Near({{movedOn}}, ahead); }

fn along(slab: Slab, span: u32, place: vec3u, cell: ptr<function, Cell>, pressure: Near, density: Near) {
  if (inLayer(slab, place[span])) {
    var layer = loadLayer(slab, span, place);
    absorb(cell, &layer, pressure, density, step.stride);
    storeLayer(slab, span, place, layer);
  } else {
    bend(cell, pressure, density);
  }
}

@compute @workgroup_size(GROUP_SIZE)
fn advance(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
  let id = invocation(group, groups, GROUP_SIZE, local);
  let tile = id / (TILE.y * TILE.z);
  let k = tile % TILES.z * TILE.z + id % TILE.z;
  let j = tile / TILES.z % TILES.y * TILE.y + id / TILE.z % TILE.y;
  let first = tile / (TILES.y * TILES.z) % TILES.x * TILE.x;
  let lane = tile / (TILES.x * TILES.y * TILES.z);
  if (k >= EXTENT.z || j >= EXTENT.y || lane >= tables[LANES]) { return; }
  enterLane(lane);
  pressureLane = lane * (PRESSURE_LENGTH / 4u);

  var at = ORIGIN / 4u + dot(vec3u(first, j, k), VECTOR_STEPS);
  var pressures: Near;
  var densities: Near;
  if (PLANES) {
    // One plane early, but for its first entry, which is dropped before it is used.
    pressures = pressuresAlong(at - VECTOR_STEPS.x, VECTOR_STEPS.x);
    densities = densitiesAlong(at - VECTOR_STEPS.x, VECTOR_STEPS.x);
  }
  for (var i = first; i < min(first + TILE.x, EXTENT.x); i++) {
    let place = vec3u(i, j, k);
    var cell = loadCell(at);
    if (PLANES) {
      pressures = movedOn(pressures, pressureVector(at + ORDER / 2 * VECTOR_STEPS.x));
      densities = movedOn(densities, densityAt(at + ORDER / 2 * VECTOR_STEPS.x));
    } else {
      pressures[ORDER / 2] = pressureVector(at);
      densities[ORDER / 2] = densityAt(at);
    }
    cell.pressure = pressures[ORDER / 2];
    let pressureRow = alongRow(pressureVector(at - 1u), cell.pressure, pressureVector(at + 1u));
    let densityRow = alongRow(densityAt(at - 1u), densities[ORDER / 2], densityAt(at + 1u));
    var pressureColumn = pressuresAlong(at, VECTOR_STEPS.y);
    var densityColumn = densitiesAlong(at, VECTOR_STEPS.y);
    pressureColumn[ORDER / 2] = cell.pressure;
    densityColumn[ORDER / 2] = densities[ORDER / 2];

    if (ROWS) { along(SLAB_1, 1u, place, &cell, pressureColumn, densityColumn); }
    along(SLAB_2, 2u, place, &cell, pressureRow, densityRow);
    if (PLANES) { along(SLAB_0, 0u, place, &cell, pressures, densities); }
    finish(&cell, step.stride, step.weight);
    storeCell(at, cell);
    next[pressureLane + at] = cell.pressure;
    at += VECTOR_STEPS.x;
  }
}
