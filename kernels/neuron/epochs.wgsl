// The time loop of cells that are not independent. A workgroup takes one unit through a batch, or through an epoch of
// a network. Each function named …All is printed for the unit's populations, and goes over an invocation's lanes.

@group(0) @binding(5) var<storage, read> circuit: array<u32>;
@group(0) @binding(6) var<storage, read_write> rings: array<atomic<i32>>;
// Each workgroup counts its dispatches in a batch, since telling it costs the host more than the dispatch.
@group(0) @binding(8) var<storage, read_write> turns: array<i32>;

// The number of the workgroup.
var<private> piece: u32;
// The same, unless a unit is spread over many workgroups.
var<private> unit: u32;
// Where a step takes several dispatches, which this is.
var<private> phase: u32;

// What one dispatch does. It is called off if `end` is negative.
struct Epoch {
  start: i32,
  end: i32,
  phase: u32,
  firstSample: i32,
  row: u32,
}

// Through here the compiler cannot relate the ends of the time loop. Where it could, NVIDIA's driver 580 lost the exit.
var<workgroup> sharedEpoch: Epoch;

fn epochOf(turn: i32) -> Epoch {
  let start = batch.start + turn / i32(PHASES) * batch.span;
  let end = select(stepsOn(start, batch.span, batch.end), -1, calledOff());
  var epoch = Epoch(start, end, u32(turn) % PHASES, batch.firstSample, 0);
  // A sample at `start` belongs to the epoch before, if there is one. Of those at the end, the last phase's stands.
  if turn > 0 && start >= batch.firstSample {
    epoch.row = u32((start - batch.firstSample) / batch.sampleEvery + 1) * batch.sampleWidth;
    epoch.firstSample = stepsOn(start / batch.sampleEvery * batch.sampleEvery, batch.sampleEvery, batch.lastStep);
  }
  return epoch;
}

fn recorded(i: i32) -> f32 {
  return bitcast<f32>(slotWords[i]);
}

fn takeArrivals(word: u32) -> i32 {
  let sum = atomicLoad(&rings[word]);
  if sum != 0 {
    atomicStore(&rings[word], 0);
  }
  return sum;
}

@compute @workgroup_size(THREADS)
fn initialise(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
  piece = id.y * groups.x + id.x;
  unit = piece;
  if piece < UNITS {
    initialAll(local, 0, 0);
    keepAll(local, 0, 0);
  }
}

@compute @workgroup_size(THREADS)
fn advance(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
  let own = id.y * groups.x + id.x;
  if own >= UNITS {
    return;
  }
  piece = own;
  unit = own;
  takeAll(local, 0, 0);
  if local == 0 {
    sharedEpoch = epochOf(turns[own]);
    turns[own] += 1;
  }
  let epoch = workgroupUniformLoad(&sharedEpoch);
  if epoch.end < 0 {
    return;
  }
  phase = epoch.phase;
  var nextSample = epoch.firstSample;
  var row = epoch.row;
  for (var step = epoch.start; ; step++) {
    if step == nextSample {
      observeAll(local, step, row);
      row += batch.sampleWidth;
      nextSample = stepsOn(step, batch.sampleEvery, batch.lastStep);
    }
    if step == epoch.end {
      break;
    }
    stepUnit(own, local, step);
  }
  keepAll(local, 0, 0);
  endEpoch(local);
}
