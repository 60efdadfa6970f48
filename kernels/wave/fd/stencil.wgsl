// One step of a zone of a block, with an invocation for each vector. Neighbours come from the cache, so a workgroup
// covers a compact tile. On an H100 this beats marching through the planes with a window in registers.

struct Step { stepFraction: f32, weight: f32 }

@group(0) @binding(0) var<uniform> step: Step;
@group(0) @binding(1) var<storage, read> now: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> next: array<vec4f>;

{{tileAt}}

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

// A compiler that knew two links to have one density would factor it out of their sum, and round otherwise than where
// the density varies. It cannot know that the greater of a density and a negative number is always the density.
fn evenDensity(tile: Tile, link: i32) -> vec4f { return vec4f(max(tile.density, f32(-1 - link))); }

fn densitiesAlong(tile: Tile, dim: u32, at: u32) -> Stencil {
  if (EVEN) { return Stencil({{evenDensities}}); }
  if (dim == 2u) { return densityRow(at); }
  let apart = VECTOR_STEPS[dim];
  return Stencil({{densitiesAlong}});
}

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
  let tile = tileAt(group.y * groups.x + group.x);
  let member = memberOf(ZONE, tile.number);
  let within = withinZone(ZONE, tile.number, local);
  let place = placeOf(ZONE, within);
  if ((group.x | group.y | local) == 0u) { carryReach(); }
  if (any(within >= ZONE.size) | (tile.number == NO_TILE) | isAtRest(place)) { return; }
  enterMember(member);
  pressureMember = member * (PRESSURE_LENGTH / 4u);
  let at = ORIGIN / 4u + dot(place, VECTOR_STEPS);
  let mapping = step.weight > 0;

  var cell: Cell;
  loadMotion(&cell, at);
  if (tile.lossy != 0u) { loadLoss(&cell, at); }
  if (mapping) { loadMaps(&cell, at); }
  cell.stiffness = vec4f(tile.stiffness);
  if (!LISTED) { cell.stiffness = stiffnessAt(at); } else if (tile.stiffness == 0) { cell.stiffness = medium[mediumAt + at]; }
  cell.pressure = pressureVector(at);
  if (PLANES) { along(SLAB_0, 0u, place, &cell, acrossPlanes(place.x, at), densitiesAlong(tile, 0u, at)); }
  if (ROWS) { along(SLAB_1, 1u, place, &cell, acrossRows(place.y, at), densitiesAlong(tile, 1u, at)); }
  along(SLAB_2, 2u, place, &cell, pressuresInRow(place.z, at), densitiesAlong(tile, 2u, at));
  setStepFraction(&cell, step.stepFraction);
  finish(&cell, step.weight);
  storeMotion(at, cell);
  if (tile.lossy != 0u) { storeLoss(at, cell); }
  if (mapping) { storeMaps(at, cell); }
  next[pressureMember + at] = cell.pressure;
  spread(place, cell.pressure);
}
