// Copies strided views among several buffers. A workgroup copies one run of values of one view. `table` has the count
// of workgroups, then for each workgroup its copy and its first value. A copy is its source and target buffers, its
// length, its two offsets and its count of loops, then for each loop from the innermost its count and its two strides.

@group(0) @binding(0) var<storage, read> table: array<u32>;
@each @group(0) @binding(# + 1) var<storage, read_write> buffer#: array<u32>;

fn valuesAt(source: u32, at: vec4u) -> vec4u {
  switch source {
    @each case #u: { return vec4u(buffer#[at.x], buffer#[at.y], buffer#[at.z], buffer#[at.w]); }
    default: { return vec4u(); }
  }
}

fn put(into: u32, at: vec4u, values: vec4u) {
  switch into {
    @each case #u: { buffer#[at.x] = values.x; buffer#[at.y] = values.y; buffer#[at.z] = values.z; buffer#[at.w] = values.w; }
    default: {}
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn copy(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
  let index = group.y * groups.x + group.x;
  if (index >= table[0]) { return; }
  let view = table[1u + 2u * index];
  let ids = table[2u + 2u * index] + local + WORKGROUP_SIZE * vec4u(0, 1, 2, 3);
  let real = ids < vec4u(table[view + 2u]);
  if (!real.x) { return; }
  // Past the view's end, the first value is copied again.
  var rest = select(ids.xxxx, ids, real);
  var reads = vec4u(table[view + 3u]);
  var writes = vec4u(table[view + 4u]);
  let last = view + 3u + 3u * table[view + 5u];
  for (var at = view + 6u; at <= last; at += 3u) {
    var counter = rest;
    if (at < last) {
      rest /= table[at];
      counter -= rest * table[at];
    }
    reads += counter * table[at + 1u];
    writes += counter * table[at + 2u];
  }
  put(table[view + 1u], writes, valuesAt(table[view], reads));
}
