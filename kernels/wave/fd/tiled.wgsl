// Overlapped tiling in time: up to OWN · HALO steps of a 2D grid at order 2, in one pass over memory. A workgroup holds
// a tile in registers, with OWN rows of one vector in each invocation. The error from beyond the tile moves in by one
// cell a step, so the HALO outermost invocations store nothing. A BOUNDARY tile meets a PML, a source or a probe; the
// kernel of the other tiles has no code for those.

struct Pass {
  weights: array<vec4f, HALO>,
  // Where each step's samples go, or a negative number if the step is not sampled.
  samplesAt: array<vec4i, HALO>,
  count: u32, signalsAt: u32, channels: u32,
  // The count of entries in the probes' table. Each has a place in `samples` for each step, from which `gather` sums
  // them.
  entries: u32,
  // The counts of interior and of boundary tiles.
  interior: u32, boundary: u32,
}

@group(0) @binding(0) var<uniform> steps: Pass;
@group(0) @binding(1) var<storage, read> now: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> next: array<vec4f>;
@group(0) @binding(8) var<storage, read_write> nextState: array<vec4f>;

// The first and last row of each invocation, and its first and last column.
var<workgroup> edges: array<array<vec4f, SIDE * SIDE>, 4>;

fn pressureAt(at: u32) -> f32 { return now[at / 4u][at % 4u]; }

// A place beyond the block is clamped to the margin, which never changes. A branch around the loads would keep them
// from overlapping, and halve the speed.
fn vectorAt(place: vec3u) -> u32 {
  return ORIGIN / 4u + dot(vec3u(clamp(vec3i(place), vec3i(-1), vec3i(EXTENT))), VECTOR_STEPS);
}

struct Layers { down: Layer, across: Layer }

fn loadLayers(place: vec3u) -> Layers {
  var layers: Layers;
  if (inLayer(SLAB_0, place.x)) { layers.down = loadLayer(SLAB_0, 0u, place); }
  if (inLayer(SLAB_2, place.z)) { layers.across = loadLayer(SLAB_2, 2u, place); }
  return layers;
}

fn storeLayers(place: vec3u, layers: Layers) {
  if (inLayer(SLAB_0, place.x)) { storeLayer(SLAB_0, 0u, place, layers.down); }
  if (inLayer(SLAB_2, place.z)) { storeLayer(SLAB_2, 2u, place, layers.across); }
}

// A layer's constants are read again at each step, since the registers would not hold them too.
fn refreshed(held: Layer, read: Layer) -> Layer {
  return Layer(held.low, held.part, held.high, read.lowAbsorption, read.partAbsorption, read.highAbsorption, read.lag);
}

// A cell on a rigid side reads its inner neighbour in place of the outer one.
fn mirrored(near: Stencil, cells: vec4u, rigid: vec2u, count: u32) -> Stencil {
  let first = vec4(rigid.x == 1u) & (cells == vec4(0u));
  let last = vec4(rigid.y == 1u) & (cells == vec4(count - 1u));
  return Stencil(select(near[0], near[2], first), near[1], select(near[2], near[0], last));
}

fn advanceCell(cell: ptr<function, Cell>, layers: ptr<function, Layers>, place: vec3u, down: Stencil, across: Stencil, weight: f32) {
  let at = vectorAt(place);
  (*cell).laplacian = vec4f(0);
  (*cell).absorbed = vec4f(0);
  let column = mirrored(down, vec4(place.x), RIGID.xy, COUNT.x);
  let columnDensity = Stencil(densityAt(0u, vectorAt(place - vec3u(1, 0, 0))), densityAt(0u, at), vec4f());
  if (BOUNDARY && all(place < EXTENT) && inLayer(SLAB_0, place.x)) {
    var layer = refreshed((*layers).down, loadLayer(SLAB_0, 0u, place));
    absorb(cell, &layer, column, columnDensity, 1);
    (*layers).down = layer;
  } else {
    addLaplacian(cell, column, columnDensity);
  }
  let row = mirrored(across, 4u * place.z + vec4u(0, 1, 2, 3), RIGID.zw, COUNT.y);
  let rowDensity = alongRow(densityAt(2u, vectorAt(place - vec3u(0, 0, 1))), densityAt(2u, at), vec4f());
  if (BOUNDARY && all(place < EXTENT) && inLayer(SLAB_2, place.z)) {
    var layer = refreshed((*layers).across, loadLayer(SLAB_2, 2u, place));
    absorb(cell, &layer, row, rowDensity, 1);
    (*layers).across = layer;
  } else {
    addLaplacian(cell, row, rowDensity);
  }
  setStepFraction(cell, 1);
  finish(cell, weight);
}

@compute @workgroup_size(SIDE * SIDE)
fn advance(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
  let index = group.y * groups.x + group.x;
  if (index >= select(steps.interior, steps.boundary, BOUNDARY)) { return; }
  let tile = HEADER + 4u * (index + select(0u, steps.interior, BOUNDARY));
  enterMember(tables[tile]);
  let pressureMember = tables[tile] * (PRESSURE_LENGTH / 4u);
  let within = vec2u(local / SIDE, local % SIDE);
  // A negative place wraps around as an unsigned number, so one comparison tests both ends of the block.
  @each let place# = vec3u(tables[tile + 1u] + OWN * within.x + #, 0, tables[tile + 2u] + within.y);
  @each let real# = all(place# < EXTENT);
  @each var cell# = loadCell(vectorAt(place#)); cell#.pressure = now[pressureMember + vectorAt(place#)]; var layers#: Layers;
  @each if (BOUNDARY && real#) { layers# = loadLayers(place#); }
  var sites = vec2u(0);
  if (BOUNDARY && tables[tile + 3u] > 0u) {
    let starts = HEADER + tables[tile + 3u] + local;
    sites = HEADER + vec2u(tables[starts], tables[starts + 1u]);
  }

  for (var left = steps.count; left > 0u; left--) {
    let step = steps.count - left;
    if (step > 0u) { workgroupBarrier(); }
    edges[0][local] = cell0.pressure;
    edges[1][local] = cell3.pressure;
    edges[2][local] = vec4f(cell0.pressure.x, cell1.pressure.x, cell2.pressure.x, cell3.pressure.x);
    edges[3][local] = vec4f(cell0.pressure.w, cell1.pressure.w, cell2.pressure.w, cell3.pressure.w);
    workgroupBarrier();
    let around = (local + vec4u(SIDE * SIDE - SIDE, SIDE, SIDE * SIDE - 1u, 1u)) % (SIDE * SIDE);
    let was = array(edges[1][around.x], cell0.pressure, cell1.pressure, cell2.pressure, cell3.pressure, edges[0][around.y]);
    let before = edges[3][around.z];
    let after = edges[2][around.w];
    @each let across# = alongRow(vec4(before[#]), was[# + 1], vec4(after[#]));
    @each advanceCell(&cell#, &layers#, place#, Stencil(was[#], was[# + 1], was[# + 2]), across#, steps.weights[step / 4u][step % 4u]);

    // A site packs one of the invocation's 16 cells, a bit that marks a probe, and then a probe's entry or a row of
    // injections.
    for (var at = sites.x; BOUNDARY && at < sites.y; at++) {
      let site = tables[at];
      let here = vec4(site & 3u) == vec4u(0, 1, 2, 3);
      if ((site & 16u) == 0u) {
        let sums = injectionOf(weightRow(INJECTIONS, site >> 5u), steps.signalsAt + step * steps.channels);
        @each inject(&cell#, vec4(sums.x), vec4(sums.y), here & vec4((site & 12u) == 4u * #));
      } else {
        var pressure: vec4f;
        @each if ((site & 12u) == 4u * #) { pressure = cell#.pressure; }
        samples[step * steps.entries + (site >> 5u)] = pressure[site & 3u];
      }
    }
  }

  if (any(within - HALO >= vec2(SIDE - 2u * HALO))) { return; }
  @each if (real#) { storeCell(vectorAt(place#), cell#); next[pressureMember + vectorAt(place#)] = cell#.pressure; }
  @each if (BOUNDARY && real#) { storeLayers(place#, layers#); }
}

// Sums the probes' samples of a pass. Here `now` is bound to the buffer that `advance` had as `samples`.
@compute @workgroup_size(WORKGROUP_SIZE)
fn gather(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
  let id = (group.y * groups.x + group.x) * WORKGROUP_SIZE + local;
  let step = id / tables[PROBES];
  if (step >= steps.count || steps.samplesAt[step / 4u][step % 4u] < 0) { return; }
  let row = weightRow(PROBES, id % tables[PROBES]);
  let first = weightRow(PROBES, 0u).first;
  var sum = 0.0;
  for (var at = row.first; at < row.end; at += 2u) {
    sum += bitcast<f32>(tables[at + 1u]) * pressureAt(step * steps.entries + (at - first) / 2u);
  }
  samples[u32(steps.samplesAt[step / 4u][step % 4u]) + row.destination] = sum;
}
