// Adds spikes to the rings of their targets. src/engine/neuron/post.ts lays out the tables.

// A spike on one route.
struct Spike {
  route: u32,
  cell: u32,
  step: i32,
  part: f32,
}

// Spikes wait here for the end of the epoch, when a team of invocations shares the connections of each.
var<workgroup> outbox: array<Spike, OUTBOX_SIZE>;
var<workgroup> outboxCount: atomic<u32>;
const TEAM = min(THREADS, 32u);

// A connection's strength is split between the two steps around its arrival. With no delay, all goes to the later.
fn deliver(spike: Spike, first: u32, stride: u32) {
  let route = spike.route;
  let starts = circuit[route] + spike.cell;
  let targets = circuit[route + 1];
  let strengths = circuit[route + 2];
  let delays = circuit[route + 3];
  let whole = bitcast<f32>(circuit[route + 5]);
  let ring = circuit[route + 6];
  let rows = circuit[route + 7];
  let pitch = circuit[route + 8];
  let end = circuit[starts + 1];
  for (var i = circuit[starts] + first; i < end; i += stride) {
    let word = ring + circuit[targets + i];
    var strength = whole;
    if strengths != 0 {
      strength = round(whole * bitcast<f32>(circuit[strengths + i]));
    }
    let delay = circuit[select(delays + i, route + 4, delays == 0)];
    let late = i32(select(strength * spike.part, strength, delay == 0));
    let row = (u32(spike.step) + delay) % rows;
    atomicAdd(&rings[word + select(row + 1, 0, row + 1 == rows) * pitch], late);
    if delay != 0 {
      atomicAdd(&rings[word + row * pitch], i32(strength) - late);
    }
  }
}

fn send(routes: u32, routeCount: u32, cells: u32, cell: u32, step: i32, part: f32) {
  for (var i = 0u; i < routeCount; i++) {
    let spike = Spike(routes + (cell / cells * routeCount + i) * ROUTE_WORDS, cell % cells, step, part);
    let index = atomicAdd(&outboxCount, 1u);
    if index < OUTBOX_SIZE {
      outbox[index] = spike;
    } else {
      deliver(spike, 0, 1);
    }
  }
}

fn endEpoch(local: u32) {
  workgroupBarrier();
  let count = min(atomicLoad(&outboxCount), OUTBOX_SIZE);
  for (var i = local / TEAM; i < count; i += THREADS / TEAM) {
    deliver(outbox[i], local % TEAM, TEAM);
  }
}
