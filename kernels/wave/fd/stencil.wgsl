// One step of a zone of a block, with an invocation for each vector. Neighbours come from the cache, so a workgroup
// covers a compact tile. On an H100 this beats marching through the planes with a window in registers.

struct Step { stepFraction: f32, weight: f32 }

@group(0) @binding(0) var<uniform> step: Step;
@group(0) @binding(1) var<storage, read> now: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> next: array<vec4f>;

var<private> pressureMember: u32;

fn pressureVector(at: u32) -> vec4f { return now[pressureMember + at]; }
fn pressureAt(at: u32) -> f32 { return now[at / 4u][at % 4u]; }

// The mirror image of a cell beyond a side: the cell to read in its place, and the sign.
struct Image { cell: i32, sign: f32 }

fn mirrored(image: Image, high: bool, last: i32, slope: i32, offset: i32, sign: f32) -> Image {
  let beyond = select((image.cell < 0), (image.cell > last), high);
  return Image(select(image.cell, slope * image.cell + offset, beyond), select(image.sign, sign * image.sign, beyond));
}

fn imageAt(image: Image, place: u32, at: u32, apart: u32) -> vec4f {
  return image.sign * pressureVector(at + (u32(image.cell) - place) * apart);
}

fn acrossPlanes(place: u32, at: u32) -> Stencil { return {{acrossPlanes}}; }
fn acrossRows(place: u32, at: u32) -> Stencil { return {{acrossRows}}; }

fn pressuresInRow(place: u32, at: u32) -> Stencil {
  let read = array(pressureVector(at - 1u), pressureVector(at), pressureVector(at + 1u));
  var row = read;
{{rowImages}}
  return alongRow(row[0], row[1], row[2]);
}

fn densitiesAlong(dim: u32, at: u32, apart: u32) -> Stencil { return Stencil({{densitiesAlong}}); }

fn along(slab: Slab, dim: u32, place: vec3u, cell: ptr<function, Cell>, pressure: Stencil, density: Stencil) {
  if (MAY_ABSORB[dim] == 1u && (MAY_BE_OPEN[dim] == 0u || inLayer(slab, place[dim]))) {
    var layer = loadLayer(slab, dim, place);
    absorb(cell, &layer, pressure, density, step.stepFraction);
    storeLayer(slab, dim, place, layer);
  } else {
    addLaplacian(cell, pressure, density);
  }
}

@compute @workgroup_size(GROUP_SIZE)
fn advance(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
  let tile = group.y * groups.x + group.x;
  let member = tile / (TILES.x * TILES.y * TILES.z);
  // Tiles go through all the planes of one band of rows before the next, so that the planes they share stay in cache.
  let band = tile / (TILES.z * BAND * TILES.x);
  let corner = vec3u(tile / (TILES.z * BAND), band * BAND + tile / TILES.z % BAND, tile) % TILES * TILE;
  let within = corner + vec3u(local / (TILE.y * TILE.z), local / TILE.z, local) % TILE;
  if (any(within >= ZONE) || member >= tables[MEMBERS]) { return; }
  enterMember(member);
  pressureMember = member * (PRESSURE_LENGTH / 4u);
  let place = within + select(vec3u(0), GAP, within >= GAP_AT);
  let at = ORIGIN / 4u + dot(place, VECTOR_STEPS);

  var cell = loadCell(at);
  cell.pressure = pressureVector(at);
  if (PLANES) { along(SLAB_0, 0u, place, &cell, acrossPlanes(place.x, at), densitiesAlong(0u, at, VECTOR_STEPS.x)); }
  if (ROWS) { along(SLAB_1, 1u, place, &cell, acrossRows(place.y, at), densitiesAlong(1u, at, VECTOR_STEPS.y)); }
  along(SLAB_2, 2u, place, &cell, pressuresInRow(place.z, at), densityRow(at));
  setStepFraction(&cell, step.stepFraction);
  finish(&cell, step.weight);
  storeCell(at, cell);
  next[pressureMember + at] = cell.pressure;
}
