// Finds what each tile of a 3D zone needs, with a workgroup for each tile. `@each` repeats a line of code for each
// relaxation, as # counts them.

struct Task { zone: Zone, first: u32, count: u32, mediumStep: u32 }

@group(0) @binding(0) var<uniform> task: Task;
@group(0) @binding(1) var<storage, read> medium: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> found: array<Tile>;

const DENSITY_VARIES = 1u;
const STIFFNESS_VARIES = 2u;
const LOSSY = 4u;

var<workgroup> traits: atomic<u32>;

fn vectorOf(tile: u32, within: vec3u) -> u32 {
  return memberOf(task.zone, tile) * (task.mediumStep / 4u) + ORIGIN / 4u + dot(placeOf(task.zone, within), VECTOR_STEPS);
}

// Whether any link that the step of a vector reads has another density.
fn densityVaries(at: u32, density: f32) -> bool {
  var varies = false;
  for (var dim = 0u; dim < 3u; dim++) {
    let reach = select(ORDER / 2u, 1u, dim == 2u);
    for (var i = 0u; i <= 2u * reach; i++) {
      varies |= any(medium[DENSITY_VECTORS[dim] + at + (i - reach) * VECTOR_STEPS[dim]] != vec4f(density));
    }
  }
  return varies;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn classify(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
  let zone = task.zone;
  let tile = group.y * groups.x + group.x;
  if (tile >= task.count) { return; }
  let corner = withinZone(zone, tile, 0u);
  let first = vectorOf(tile, min(corner, zone.size - 1u));
  let stiffness = medium[first].x;
  let density = select(1, medium[DENSITY_VECTORS.x + first].x, DENSITY);

  var own = 0u;
  for (var i = local; i < zone.tile.x * zone.tile.y * zone.tile.z; i += WORKGROUP_SIZE) {
    let within = withinZone(zone, tile, i);
    if (any(within >= zone.size)) { continue; }
    let at = vectorOf(tile, within);
    if (DENSITY && densityVaries(at, density)) { own |= DENSITY_VARIES; }
    if (any(medium[at] != vec4f(stiffness))) { own |= STIFFNESS_VARIES; }
    @each if (any(medium[STRENGTH_VECTOR + # * (PRESSURE_LENGTH / 4u) + at] != vec4f(0))) { own |= LOSSY; }
  }
  atomicOr(&traits, own);
  workgroupBarrier();
  if (local > 0u) { return; }

  let whole = atomicLoad(&traits);
  found[task.first + tile] = Tile(
    select(tile, NO_TILE, any(corner >= zone.size)),
    select(0, density, (whole & DENSITY_VARIES) == 0u),
    select(0, stiffness, (whole & STIFFNESS_VARIES) == 0u),
    whole & LOSSY,
  );
}
