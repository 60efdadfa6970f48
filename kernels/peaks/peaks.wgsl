// The most that a GPU can move and compute. The data are random, since memory may compress zeros.

@group(0) @binding(0) var<storage, read_write> source: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> sink: array<vec4f>;

fn indexOf(id: vec3u, groups: vec3u) -> u32 {
  return id.y * groups.x * WORKGROUP_SIZE + id.x;
}

// From 0.25 up to 0.75.
@compute @workgroup_size(WORKGROUP_SIZE)
fn scramble(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let i = indexOf(id, groups);
  var bits = 4 * i + vec4u(0, 1, 2, 3);
  for (var turn = 0; turn < 3; turn++) { bits = (bits ^ (bits >> vec4u(15))) * 0x9e3779b1u + 1; }
  if i < arrayLength(&source) { source[i] = 0.25 + vec4f(bits >> vec4u(8)) / 0x2000000; }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn copy(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let i = indexOf(id, groups);
  if i < arrayLength(&source) { sink[i] = source[i]; }
}

// Eight multiply-adds of four values, which stay between -2 and 2 and never settle.
fn churn(start: vec4f, c: vec4f) -> vec4f {
  var x = fma(start, start, c);
  x = fma(x, x, c);
  x = fma(x, x, c);
  x = fma(x, x, c);
  x = fma(x, x, c);
  x = fma(x, x, c);
  x = fma(x, x, c);
  return fma(x, x, c);
}

// Four chains, so that none waits for its own last result.
@compute @workgroup_size(WORKGROUP_SIZE)
fn multiplyAdd(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let i = indexOf(id, groups);
  let seed = source[i];
  let c = -1.8 - 0.1 * seed;
  var x = array(seed, 0.9 * seed, 0.8 * seed, 0.7 * seed);
  for (var turn = 0; turn < TURNS; turn++) {
    x = array(churn(x[0], c), churn(x[1], c), churn(x[2], c), churn(x[3], c));
  }
  sink[i] = x[0] + x[1] + x[2] + x[3];
}
