// Connections with lanes of their own add their currents to the nodes that they end on, which are their hosts. A system
// has ATTACHED of them. Their equations lie after the arrays of the nodes, in order of their hosts.

// The compartments leave their new voltages in an array that the solve has finished with.
const NEW_VOLTAGE = DIAGONAL_BELOW;
// A host's connections are summed in this many interleaved parts, and then the parts are summed.
const PARTIAL_SUMS = 32u;

// A system's table has four columns, and then the place at which each node's connections start.
const HOST = 0u;
const PEER = 1u;
const PLACE = 2u;
// This column goes by place. It has the end of the host's connections where a partial sum starts, and else 0.
const SUM_END = 3u;
const START = 4u;

fn attachedWord(column: u32, i: u32) -> u32 {
  return tables[ATTACHMENTS + system * ATTACHMENTS_PITCH + column * ATTACHED + i];
}

fn loadAttached(place: u32) -> vec2f {
  return vec2f(load(ARRAYS, place), load(ARRAYS, ATTACHED + place));
}

fn storeAttached(place: u32, equation: vec2f) {
  store(ARRAYS, place, equation.x);
  store(ARRAYS, ATTACHED + place, equation.y);
}

fn setAttached(connection: u32, diagonal: f32, rhs: f32) {
  storeAttached(attachedWord(PLACE, connection), vec2f(diagonal, rhs));
}

// Sums every `stride`-th equation from `first` up to `end`, and leaves the sum at `first`.
fn sumAttached(first: u32, end: u32, stride: u32) -> vec2f {
  var sum = vec2f();
  for (var place = first; place < end; place += stride) {
    sum += loadAttached(place);
  }
  storeAttached(first, sum);
  return sum;
}

fn addAttached(local: u32) {
  if HAS_PARTIAL_SUMS != 0 {
    for (var place = local; place < ATTACHED; place += THREADS) {
      let end = attachedWord(SUM_END, place);
      if end > 0 {
        sumAttached(place, end, PARTIAL_SUMS);
      }
    }
    barrier();
  }
  for (var node = local; node < NODES; node += THREADS) {
    let first = attachedWord(START, node);
    let end = attachedWord(START, node + 1);
    if first < end {
      let sum = sumAttached(first, min(end, first + PARTIAL_SUMS), 1);
      store(HOST_ARRAY, node, load(HOST_ARRAY, node) + sum.x);
      store(HOST_ARRAY + 1, node, load(HOST_ARRAY + 1, node) + sum.y);
    }
  }
  barrier();
}

fn attachedInflow(node: u32) -> f32 {
  let first = attachedWord(START, node);
  if first == attachedWord(START, node + 1) {
    return 0;
  }
  return dot(loadAttached(first), vec2f(-deltaOf(node), 1));
}

fn publish(node: u32, v: f32) {
  store(NEW_VOLTAGE, node, v);
}

fn hostOf(connection: u32) -> f32 {
  return load(NEW_VOLTAGE, attachedWord(HOST, connection));
}

fn peerOf(connection: u32) -> f32 {
  return load(NEW_VOLTAGE, attachedWord(PEER, connection));
}

fn followHosts(local: u32, step: i32) {
  barrier();
  followAll(local, step, 0);
  barrier();
}
