// Adds spikes to the delay buffer. src/engine/neuron/delay-buffer.ts and gpu/tables.ts lay out the rings and the
// routes.

// A spike on one route.
struct Spike {
  route: u32,
  cell: u32,
  step: i32,
  part: f32,
}

// Spikes wait here for the end of the epoch, when several invocations share the connections of each.
var<workgroup> sendBuffer: array<Spike, SEND_BUFFER_SIZE>;
var<workgroup> sendCount: atomic<u32>;
const THREADS_PER_SPIKE = min(THREADS, 32u);

// A connection's strength is split between the two steps around its arrival. With no delay, all goes to the later.
fn deliver(spike: Spike, first: u32, stride: u32) {
  let route = spike.route;
  let starts = tables[route] + spike.cell;
  let targets = tables[route + 1];
  let strengths = tables[route + 2];
  let delays = tables[route + 3];
  let fixedScale = bitcast<f32>(tables[route + 5]);
  let ring = tables[route + 6];
  let rows = tables[route + 7];
  let pitch = tables[route + 8];
  let end = tables[starts + 1];
  for (var i = tables[starts] + first; i < end; i += stride) {
    let word = ring + tables[targets + i];
    var strength = fixedScale;
    if strengths != 0 {
      strength = round(fixedScale * bitcast<f32>(tables[strengths + i]));
    }
    let delay = tables[select(delays + i, route + 4, delays == 0)];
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
    let index = atomicAdd(&sendCount, 1u);
    if index < SEND_BUFFER_SIZE {
      sendBuffer[index] = spike;
    } else {
      deliver(spike, 0, 1);
    }
  }
}

fn endEpoch(local: u32) {
  workgroupBarrier();
  let count = min(atomicLoad(&sendCount), SEND_BUFFER_SIZE);
  for (var i = local / THREADS_PER_SPIKE; i < count; i += THREADS / THREADS_PER_SPIKE) {
    deliver(sendBuffer[i], local % THREADS_PER_SPIKE, THREADS_PER_SPIKE);
  }
}
