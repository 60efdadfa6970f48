// Many steps of a 1D grid that stays in registers, with a workgroup for each tile of each member. An invocation keeps
// OWN vectors, and passes only their outermost values to its neighbours. `@each` repeats a line of code for each
// vector, as # counts them. Tiles overlap (overlapped tiling in time), and the HALO invocations at a tile's cut ends
// store nothing. A grid of one tile is stepped in place.

struct ExchangeInterval {
  start: u32, end: u32, channels: u32, partials: u32,
  sampleEvery: u32, lastStep: u32, window: vec2u,
  batchStart: u32, samplesAt: u32,
}

@group(0) @binding(0) var<uniform> interval: ExchangeInterval;
@group(0) @binding(1) var<storage, read> now: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> pressure: array<vec4f>;
@group(0) @binding(8) var<storage, read_write> nextState: array<vec4f>;

// Two banks alternate, so that a step needs one barrier.
var<workgroup> passed: array<f32, 2u * PASSED * GROUP_SIZE>;

fn pressureAt(at: u32) -> f32 { return pressure[at / 4u][at % 4u]; }

fn firstRow(table: u32, key: u32) -> u32 {
  var bounds = vec2u(0u, tables[table]);
  while (bounds.x < bounds.y) {
    let middle = (bounds.x + bounds.y) / 2u;
    if (weightRow(table, middle).key < key) { bounds.x = middle + 1u; } else { bounds.y = middle; }
  }
  return bounds.x;
}

// Here a row of injections is one channel on one vector, so that its loads do not wait for each other.
fn weightsAt(row: WeightRow, driven: u32) -> vec4f {
  let at = row.first + 8u * driven + 1u;
  return bitcast<vec4f>(vec4u(tables[at], tables[at + 2u], tables[at + 4u], tables[at + 6u]));
}

fn advanceCell(cell: ptr<function, Cell>, layer: ptr<function, Layer>, layered: bool, near: Stencil, density: Stencil, stepFraction: f32, weight: f32) {
  (*cell).laplacian = vec4f(0);
  (*cell).absorbed = vec4f(0);
  if (layered) {
    absorb(cell, layer, near, density, stepFraction);
  } else if (ORDER == 2u && !DENSITY) {
    // This equals `addLaplacian`, but computes each link once for the cells at both its ends.
    let ahead = near[ORDER / 2u + 1u] - near[ORDER / 2u];
    (*cell).laplacian = ahead - vec4f(near[ORDER / 2u].x - near[ORDER / 2u - 1u].x, ahead.xyz);
  } else {
    addLaplacian(cell, near, density);
  }
  finish(cell, weight);
}

// The index of a tile's first invocation, among those of the whole grid.
fn startOf(tile: u32) -> u32 { return min(tile * (GROUP_SIZE - 2u * HALO), INVOCATIONS - GROUP_SIZE); }

@compute @workgroup_size(GROUP_SIZE)
fn advance(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
  let member = (group.y * groups.x + group.x) / TILES;
  if (member >= tables[MEMBERS]) { return; }
  enterMember(member);
  let tile = (group.y * groups.x + group.x) % TILES;
  let isLast = tile == TILES - 1u;
  let stored = OWN * vec2u(select(startOf(tile) + HALO, 0u, tile == 0u), select(startOf(tile + 1u) + HALO, INVOCATIONS, isLast));
  let first = OWN * (startOf(tile) + local);
  let stores = TILES == 1u || (first >= stored.x && first < stored.y);
  let at = ORIGIN / 4u + first;
  let pressureMember = member * (PRESSURE_LENGTH / 4u);
  @each let real# = first + # < EXTENT.z;
  @each let layered# = real# && inLayer(SLAB_2, first + #);
  @each var cell#: Cell; var layer#: Layer; var density# = densityRow(ORIGIN / 4u);
  @each if (real#) { cell# = loadCell(at + #); cell#.pressure = {{loaded}}[pressureMember + at + #]; density# = densityRow(at + #); }
  @each if (layered#) { layer# = loadLayer(SLAB_2, 2u, vec3u(0, 0, first + #)); }

  // The table of halos says where each neighbouring value lies in `passed`, and its sign. It has one section each for
  // the first tile, the middle tiles and the last.
  let kind = select(select(1u, 2u, isLast), 0u, tile == 0u);
  let halo = HEADER + 2u * ORDER * (kind * GROUP_SIZE + local);
{{findHalo}}
  let firstKey = member * OUTER_CELLS + 4u * first;
  let injections = vec2u(firstRow(INJECTIONS, firstKey), firstRow(INJECTIONS, min(firstKey + 4u * OWN, (member + 1u) * OUTER_CELLS)));
  let keys = member * OUTER_CELLS + min(4u * stored, vec2u(OUTER_CELLS));
  let probes = vec2u(firstRow(PROBES, keys.x), firstRow(PROBES, keys.y));

  var samplesAt = interval.samplesAt;
  for (var step = interval.start; step < interval.end;) {
    let due = min((step / interval.sampleEvery + 1u) * interval.sampleEvery, interval.lastStep);
    let pause = select(min(due, interval.end), 1u, step == 0u);
    let stepFraction = select(1.0, 0.5, step == 0u);
    @each setStepFraction(&cell#, stepFraction);
    for (var rounds = (pause - step) / UNROLL; rounds > 0u; rounds--) {
{{unrolled}}
      step += UNROLL;
    }
    for (; step < pause; step++) {
{{single}}
      workgroupBarrier();
    }
    if (step == due && interval.partials > 0u) {
      @each if (stores && real#) { pressure[pressureMember + at + #] = cell#.pressure; }
      storageBarrier();
      for (var row = probes.x + local; row < probes.y; row += GROUP_SIZE) { sample(weightRow(PROBES, row), samplesAt); }
      storageBarrier();
      samplesAt += interval.partials;
    }
  }
  if (!stores) { return; }
  @each if (real#) { storeCell(at + #, cell#); pressure[pressureMember + at + #] = cell#.pressure; }
  @each if (layered#) { storeLayer(SLAB_2, 2u, vec3u(0, 0, first + #), layer#); }
}
