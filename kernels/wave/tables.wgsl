// The weights of sources and probes, for both methods. `tables` begins with two words for each table: its count of
// rows, and where they lie. A row is its key, its target and its first entry. An entry is an index and a weight.
const INJECTIONS = 0u;
const PROBES = 2u;

struct WeightRow { key: u32, destination: u32, first: u32, end: u32 }

fn weightRow(table: u32, row: u32) -> WeightRow {
  let at = tables[table + 1u] + 3u * row;
  return WeightRow(tables[at], tables[at + 1u], tables[at + 2u], tables[at + 5u]);
}
