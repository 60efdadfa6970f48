// The time loop of cells that are not independent. A workgroup takes one unit through a batch, or through an epoch of
// a network. Each function named …All is printed for the unit's populations, and goes over an invocation's lanes.

@group(0) @binding(5) var<storage, read> circuit: array<u32>;
@group(0) @binding(6) var<storage, read_write> rings: array<atomic<i32>>;

// The number of the workgroup.
var<private> piece: u32;
// The same, unless a unit is spread over many workgroups.
var<private> unit: u32;
var<workgroup> stopped: bool;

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
  piece = own;
  unit = own;
  takeAll(local, 0, 0);
  if local == 0 {
    stopped = calledOff();
  }
  if workgroupUniformLoad(&stopped) || own >= UNITS {
    return;
  }
  var nextSample = batch.firstSample;
  var row = batch.firstRow;
  for (var step = batch.start; ; step++) {
    if step == nextSample {
      observeAll(local, step, row);
      row += batch.sampleWidth;
      nextSample += min(batch.sampleEvery, batch.lastStep - step);
    }
    if step == batch.end {
      break;
    }
    stepUnit(own, local, step);
  }
  keepAll(local, 0, 0);
  endEpoch(local);
}
