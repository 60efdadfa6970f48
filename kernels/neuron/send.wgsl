// Adds spikes to the rings of their targets. src/engine/neuron/post.ts lays out the tables.

struct Spike {
  // The headers of its routes lie from here up to there.
  routes: u32,
  routesEnd: u32,
  cell: u32,
  step: i32,
  part: f32,
}

// Spikes wait here for the end of the epoch, when the whole workgroup shares their connections.
var<workgroup> outbox: array<Spike, OUTBOX_SIZE>;
var<workgroup> outboxCount: atomic<u32>;

// A connection's strength is split between the two steps around its arrival. With no delay, all goes to the later.
fn deliver(spike: Spike, first: u32, stride: u32) {
  for (var route = spike.routes; route < spike.routesEnd; route += ROUTE_WORDS) {
    let starts = circuit[route] + spike.cell;
    let targets = circuit[route + 1];
    let strengths = circuit[route + 2];
    let delays = circuit[route + 3];
    let unit = bitcast<f32>(circuit[route + 5]);
    let rows = circuit[route + 7];
    let pitch = circuit[route + 8];
    for (var i = circuit[starts] + first; i < circuit[starts + 1]; i += stride) {
      var strength = unit;
      if strengths != 0 {
        strength = round(unit * bitcast<f32>(circuit[strengths + i]));
      }
      let delay = circuit[select(delays + i, route + 4, delays == 0)];
      let late = i32(select(strength * spike.part, strength, delay == 0));
      let row = (u32(spike.step) + delay) % rows;
      let word = circuit[route + 6] + circuit[targets + i];
      atomicAdd(&rings[word + select(row + 1, 0, row + 1 == rows) * pitch], late);
      if delay != 0 {
        atomicAdd(&rings[word + row * pitch], i32(strength) - late);
      }
    }
  }
}

fn send(routes: u32, routeCount: u32, cells: u32, cell: u32, step: i32, part: f32) {
  let first = routes + cell / cells * routeCount * ROUTE_WORDS;
  let spike = Spike(first, first + routeCount * ROUTE_WORDS, cell % cells, step, part);
  let index = atomicAdd(&outboxCount, 1u);
  if index < OUTBOX_SIZE {
    outbox[index] = spike;
  } else {
    deliver(spike, 0, 1);
  }
}

fn emptyOutbox(local: u32, threads: u32) {
  workgroupBarrier();
  for (var i = 0u; i < min(atomicLoad(&outboxCount), OUTBOX_SIZE); i++) {
    deliver(outbox[i], local, threads);
  }
}
