// Kernels that fill a block's arrays before its first step. Offsets and counts are in values.

struct Task { origin: u32, destination: u32, count: u32, period: u32 }

@group(0) @binding(0) var<uniform> task: Task;
@group(0) @binding(1) var<storage, read_write> values: array<f32>;
@group(0) @binding(2) var<storage, read> factors: array<f32>;

struct Place {
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) local: u32,
}

fn idOf(place: Place) -> u32 { return (place.group.y * place.groups.x + place.group.x) * WORKGROUP_SIZE + place.local; }

// Fills `count` values with copies of the `period` values at the origin.
@compute @workgroup_size(WORKGROUP_SIZE)
fn repeat(place: Place) {
  let i = idOf(place);
  if (i < task.count) { values[task.destination + i] = values[task.origin + i % task.period]; }
}

// For each of `count` cache lines of `period` values, writes its value if it has only one, and otherwise 0.
@compute @workgroup_size(WORKGROUP_SIZE)
fn findHomogeneous(place: Place) {
  let line = idOf(place);
  if (line >= task.count) { return; }
  let first = task.origin + line * task.period;
  var value = values[first];
  for (var i = 1u; i < task.period; i++) { value = select(0, value, values[first + i] == value); }
  values[task.destination + line] = value;
}

// Fills rows of `period` values. `factors` has one for each value of a row, and then one for each row. The far tails of
// a pulse are set to 0, since they would be subnormal.
@compute @workgroup_size(WORKGROUP_SIZE)
fn multiplyOut(place: Place) {
  let i = idOf(place);
  if (i >= task.count) { return; }
  let value = factors[i % task.period] * factors[task.period + i / task.period];
  values[task.destination + i] = select(value, 0, abs(value) < 0x1p-93f);
}
