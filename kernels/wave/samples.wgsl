// Prepares a batch's samples for the host. `table` has the first partial sum and the number of them for each position,
// and then the first position, the length and the probe's middle for each span.

struct Batch { samples: u32, partials: u32, positions: u32, spans: u32 }

@group(0) @binding(0) var<uniform> batch: Batch;
@group(0) @binding(1) var<storage, read> table: array<u32>;
@group(0) @binding(2) var<storage, read> partials: array<f32>;
@group(0) @binding(3) var<storage, read_write> samples: array<u32>;
@group(0) @binding(4) var<storage, read_write> digests: array<u32>;

const MAGNITUDE = 0x7fffffffu;

// Adds up the partial sums of one position at one time. A zero loses its sign.
@compute @workgroup_size(WORKGROUP_SIZE)
fn add(@builtin(global_invocation_id) place: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let id = place.y * groups.x * WORKGROUP_SIZE + place.x;
  if (id >= batch.samples * batch.positions) { return; }
  let entry = 2u * (id % batch.positions);
  let first = id / batch.positions * batch.partials + table[entry];
  var sum = 0.0;
  for (var i = 0u; i < table[entry + 1u]; i++) { sum += partials[first + i]; }
  let bits = bitcast<u32>(sum);
  samples[id] = select(bits, 0u, (bits & MAGNITUDE) == 0u);
}

fn exponentOf(magnitude: u32) -> u32 { return max(magnitude >> 23u, 1u); }

// Digests one span at one time, as src/engine/wave/solver/digest.ts does. The squares are those of 22-bit integers, and
// are summed in three parts, which are the products of their 11-bit halves.
@compute @workgroup_size(WORKGROUP_SIZE)
fn digest(@builtin(global_invocation_id) place: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let id = place.y * groups.x * WORKGROUP_SIZE + place.x;
  if (id >= batch.samples * batch.spans) { return; }
  let entry = 2u * batch.positions + 3u * (id % batch.spans);
  let row = id / batch.spans * batch.positions;
  let first = row + table[entry];
  let end = first + table[entry + 1u];
  var level = 0u;
  for (var at = first; at < end; at++) { level = max(level, samples[at] & MAGNITUDE); }
  var squares = vec3u();
  for (var at = first; at < end; at++) {
    let magnitude = samples[at] & MAGNITUDE;
    let exponent = exponentOf(magnitude);
    let shift = min(exponentOf(level) - exponent + 2u, 31u);
    let rounded = (magnitude - ((exponent - 1u) << 23u) + (1u << (shift - 1u))) >> shift;
    let halves = vec2u(rounded >> 11u, rounded & 0x7ffu);
    squares += halves.xxy * halves.xyy;
  }
  digests[5u * id] = level;
  digests[5u * id + 1u] = samples[row + table[entry + 2u]];
  digests[5u * id + 2u] = squares.x;
  digests[5u * id + 3u] = squares.y;
  digests[5u * id + 4u] = squares.z;
}
