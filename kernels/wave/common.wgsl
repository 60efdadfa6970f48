// What the wave kernels share. They are bound alike, and a capitalised name that none of them declares is a
// constant of the block's layout. An offset is in values here, and in vectors where its name says so.

@group(0) @binding(5) var<storage, read> tables: array<u32>;
@group(0) @binding(6) var<storage, read> signals: array<f32>;
@group(0) @binding(7) var<storage, read_write> samples: array<f32>;

// `tables` begins with these.
const LANES = 0u;
const MEDIUM_STEP = 1u;
const DRIVES = 2u;
const PROBES = 4u;
// Where the words of a line's halos, or of a plane's tiles, begin.
const HEADER = 6u;

// A table is its count of rows and the place of its rows. A row is its key, its target and its first entry, and
// is followed by the next. An entry is an index and a weight.
struct TapRow { key: u32, aim: u32, first: u32, end: u32 }

fn tapRow(table: u32, row: u32) -> TapRow {
  let at = tables[table + 1u] + 3u * row;
  return TapRow(tables[at], tables[at + 1u], tables[at + 2u], tables[at + 5u]);
}

// What the sources add to a cell's pressure and to its rate.
fn driveOf(row: TapRow, signalsAt: u32) -> vec2f {
  var sums = vec2f(0);
  for (var at = row.first; at < row.end; at += 2u) {
    let amount = bitcast<f32>(tables[at + 1u]) * signals[signalsAt + (tables[at] >> 2u)];
    sums += select(vec2f(0), vec2f(amount), vec2u(0, 1) == vec2u(tables[at] & 3u));
  }
  return sums;
}

fn sample(row: TapRow, samplesAt: u32) {
  let origin = row.key / OUTER_CELLS * PRESSURE_LENGTH + ORIGIN;
  var sum = 0.0;
  for (var at = row.first; at < row.end; at += 2u) {
    sum += bitcast<f32>(tables[at + 1u]) * pressureAt(origin + tables[at]);
  }
  samples[samplesAt + row.aim] = sum;
}
