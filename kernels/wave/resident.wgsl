// A whole leg of a short line, with a workgroup for each lane. An invocation keeps OWN vectors in registers, and
// passes only their outermost values to its neighbours. `@each` repeats a line for each vector, as # counts them.

struct Leg {
  start: u32, end: u32, channels: u32, parts: u32,
  sampleEvery: u32, lastStep: u32, window: vec2u,
  batchStart: u32, samplesAt: u32,
}

@group(0) @binding(0) var<uniform> leg: Leg;
@group(0) @binding(2) var<storage, read_write> pressure: array<vec4f>;

// Two banks alternate, so that a step needs one barrier.
var<workgroup> passed: array<f32, 2u * PASSED * GROUP_SIZE>;

fn pressureAt(at: u32) -> f32 { return pressure[at / 4u][at % 4u]; }

fn firstRow(table: u32, key: u32) -> u32 {
  var span = vec2u(0u, tables[table]);
  while (span.x < span.y) {
    let middle = (span.x + span.y) / 2u;
    if (tapRow(table, middle).key < key) { span.x = middle + 1u; } else { span.y = middle; }
  }
  return span.x;
}

// Here a row of drives is one channel on one vector, so that its loads do not wait for each other.
fn weightsAt(row: TapRow, driven: u32) -> vec4f {
  let at = row.first + 8u * driven + 1u;
  return bitcast<vec4f>(vec4u(tables[at], tables[at + 2u], tables[at + 4u], tables[at + 6u]));
}

struct Push { pressure: vec4f, rate: vec4f, memory: vec4f }

fn drive(cell: ptr<function, Cell>, push: Push, here: bool) {
  if (!here) { return; }
  (*cell).pressure += push.pressure;
  (*cell).rate += push.rate;
  if (LOSS) { (*cell).memory += push.memory; }
}

fn densityRow(at: u32) -> Near { return alongRow(densityAt(at - 1u), densityAt(at), densityAt(at + 1u)); }

fn advanceCell(cell: ptr<function, Cell>, layer: ptr<function, Layer>, layered: bool, near: Near, density: Near, stride: f32, weight: f32) {
  (*cell).curvature = vec4f(0);
  (*cell).absorbed = vec4f(0);
  if (layered) { absorb(cell, layer, near, density, stride); } else { bend(cell, near, density); }
  finish(cell, weight);
}

@compute @workgroup_size(GROUP_SIZE)
fn advance(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
  let lane = group.y * groups.x + group.x;
  if (lane >= tables[LANES]) { return; }
  enterLane(lane);
  let first = OWN * local;
  let at = ORIGIN / 4u + first;
  let pressureLane = lane * (PRESSURE_LENGTH / 4u);
  @each let real# = first + # < EXTENT.z;
  @each let layered# = real# && inLayer(SLAB_2, first + #);
  @each var cell#: Cell; var layer#: Layer; var density# = densityRow(ORIGIN / 4u);
  @each if (real#) { cell# = loadCell(at + #); cell#.pressure = pressure[pressureLane + at + #]; density# = densityRow(at + #); }
  @each if (layered#) { layer# = loadLayer(SLAB_2, 2u, vec3u(0, 0, first + #)); }

  // Where each value beyond its own vectors is passed, and with what sign.
  let halo = tables[EDGES] + 2u * ORDER * local;
{{findHalo}}
  let firstKey = lane * OUTER_CELLS + 4u * first;
  let drives = vec2u(firstRow(DRIVES, firstKey), firstRow(DRIVES, min(firstKey + 4u * OWN, (lane + 1u) * OUTER_CELLS)));
  let probes = vec2u(firstRow(PROBES, lane * OUTER_CELLS), firstRow(PROBES, (lane + 1u) * OUTER_CELLS));

  var samplesAt = leg.samplesAt;
  for (var step = leg.start; step < leg.end;) {
    let due = min((step / leg.sampleEvery + 1u) * leg.sampleEvery, leg.lastStep);
    let pause = select(min(due, leg.end), 1u, step == 0u);
    let stride = select(1.0, 0.5, step == 0u);
    @each setStride(&cell#, stride);
    for (; step + TURNS <= pause; step += TURNS) {
{{turns}}
    }
    for (; step < pause; step++) {
{{turn}}
      workgroupBarrier();
    }
    if (step == due && leg.parts > 0u) {
      @each if (real#) { pressure[pressureLane + at + #] = cell#.pressure; }
      storageBarrier();
      for (var row = probes.x + local; row < probes.y; row += GROUP_SIZE) { sample(tapRow(PROBES, row), samplesAt); }
      storageBarrier();
      samplesAt += leg.parts;
    }
  }
  @each if (real#) { storeCell(at + #, cell#); pressure[pressureLane + at + #] = cell#.pressure; }
  @each if (layered#) { storeLayer(SLAB_2, 2u, vec3u(0, 0, first + #), layer#); }
}
