// Copies strips of values into one buffer, from up to six others and from itself. A workgroup takes a run of one strip.
// `table` has the count of workgroups, then for each its strip and its first value. A strip is its source, its length,
// its two offsets and its count of loops, then for each loop from the innermost: its count and its two steps.

@group(0) @binding(0) var<storage, read> table: array<u32>;
@group(0) @binding(1) var<storage, read_write> written: array<u32>;
@group(0) @binding(2) var<storage, read> source0: array<u32>;
@group(0) @binding(3) var<storage, read> source1: array<u32>;
@group(0) @binding(4) var<storage, read> source2: array<u32>;
@group(0) @binding(5) var<storage, read> source3: array<u32>;
@group(0) @binding(6) var<storage, read> source4: array<u32>;
@group(0) @binding(7) var<storage, read> source5: array<u32>;

fn valuesAt(source: u32, at: vec4u) -> vec4u {
  switch source {
    case 0u: { return vec4u(source0[at.x], source0[at.y], source0[at.z], source0[at.w]); }
    case 1u: { return vec4u(source1[at.x], source1[at.y], source1[at.z], source1[at.w]); }
    case 2u: { return vec4u(source2[at.x], source2[at.y], source2[at.z], source2[at.w]); }
    case 3u: { return vec4u(source3[at.x], source3[at.y], source3[at.z], source3[at.w]); }
    case 4u: { return vec4u(source4[at.x], source4[at.y], source4[at.z], source4[at.w]); }
    case 5u: { return vec4u(source5[at.x], source5[at.y], source5[at.z], source5[at.w]); }
    default: { return vec4u(written[at.x], written[at.y], written[at.z], written[at.w]); }
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn copy(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
  let index = group.y * groups.x + group.x;
  if (index >= table[0]) { return; }
  let strip = table[1u + 2u * index];
  let ids = table[2u + 2u * index] + local + WORKGROUP_SIZE * vec4u(0, 1, 2, 3);
  let real = ids < vec4u(table[strip + 1u]);
  var rest = select(vec4u(0), ids, real);
  var reads = vec4u(table[strip + 2u]);
  var writes = vec4u(table[strip + 3u]);
  let last = strip + 2u + 3u * table[strip + 4u];
  for (var at = strip + 5u; at <= last; at += 3u) {
    var turn = rest;
    if (at < last) {
      rest /= table[at];
      turn -= rest * table[at];
    }
    reads += turn * table[at + 1u];
    writes += turn * table[at + 2u];
  }
  let values = valuesAt(table[strip], reads);
  if (real.x) { written[writes.x] = values.x; }
  if (real.y) { written[writes.y] = values.y; }
  if (real.z) { written[writes.z] = values.z; }
  if (real.w) { written[writes.w] = values.w; }
}
