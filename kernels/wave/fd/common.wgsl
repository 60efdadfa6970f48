// Declarations that the finite-difference kernels share. The kernels have the same bindings, and a capitalised name
// that none of them declares is a constant of the block's layout. An offset counts values, unless its name says
// vectors.

@group(0) @binding(5) var<storage, read> tables: array<u32>;
@group(0) @binding(6) var<storage, read> signals: array<f32>;
@group(0) @binding(7) var<storage, read_write> samples: array<f32>;

// These words follow the header of `tables`.
const MEMBERS = 4u;
const MEDIUM_STEP = 5u;
// Where the words of a line's halos, or of a plane's tiles, begin.
const HEADER = 6u;

// The sums that the sources add to a cell's pressure and to its rate.
fn injectionOf(row: WeightRow, signalsAt: u32) -> vec2f {
  var sums = vec2f(0);
  for (var at = row.first; at < row.end; at += 2u) {
    let amount = bitcast<f32>(tables[at + 1u]) * signals[signalsAt + (tables[at] >> 2u)];
    sums += select(vec2f(0), vec2f(amount), vec2u(0, 1) == vec2u(tables[at] & 3u));
  }
  return sums;
}

fn sample(row: WeightRow, samplesAt: u32) {
  let origin = row.key / OUTER_CELLS * PRESSURE_LENGTH + ORIGIN;
  var sum = 0.0;
  for (var at = row.first; at < row.end; at += 2u) {
    sum += bitcast<f32>(tables[at + 1u]) * pressureAt(origin + tables[at]);
  }
  samples[samplesAt + row.destination] = sum;
}
