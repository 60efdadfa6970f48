// The time loop of cells that are not independent. A workgroup advances its lanes through a batch, or in a network
// through an epoch. Each function named …All is printed for the kernel's zones, and goes over an invocation's
// lanes.

@group(0) @binding(5) var<storage, read> tables: array<u32>;
@group(0) @binding(6) var<storage, read_write> rings: array<atomic<i32>>;
// Each workgroup counts its own dispatches in a batch, since sending the count costs the host more than the dispatch.
@group(0) @binding(8) var<storage, read_write> dispatchCounts: array<i32>;

var<private> workgroupIndex: u32;
// The linear system is that of the workgroup, unless one system spans many workgroups.
var<private> system: u32;
// This counts the dispatches within a step, where a step takes several.
var<private> phase: u32;

// The work of one dispatch. The dispatch is cancelled if `end` is negative.
struct Epoch {
  start: i32,
  end: i32,
  phase: u32,
  firstSample: i32,
  row: u32,
}

// Passing the epoch through workgroup memory hides from the compiler how the ends of the time loop are related. Where
// it could see that, NVIDIA's driver 580 lost the loop's exit.
var<workgroup> sharedEpoch: Epoch;

fn epochOf(dispatch: i32) -> Epoch {
  let start = batch.start + dispatch / i32(PHASES) * batch.epochSteps;
  let end = select(stepAfter(start, batch.epochSteps, batch.end), -1, cancelled());
  var epoch = Epoch(start, end, u32(dispatch) % PHASES, batch.firstSample, 0);
  // A sample at `start` belongs to the previous epoch, if there is one. Each phase samples at the end, and the last
  // prevails.
  if dispatch > 0 && start >= batch.firstSample {
    epoch.row = u32((start - batch.firstSample) / batch.sampleEvery + 1) * batch.sampleWidth;
    epoch.firstSample = stepAfter(start / batch.sampleEvery * batch.sampleEvery, batch.sampleEvery, batch.lastStep);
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
fn initialise(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u, @builtin(local_invocation_index) local: u32) {
  workgroupIndex = id.y * workgroups.x + id.x;
  system = workgroupIndex;
  if workgroupIndex < WORKGROUPS {
    findLanes(local);
    initialAll(local, 0, 0);
    storeStateAll(local, 0, 0);
  }
}

@compute @workgroup_size(THREADS)
fn advance(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u, @builtin(local_invocation_index) local: u32) {
  let uniformIndex = id.y * workgroups.x + id.x;
  if uniformIndex >= WORKGROUPS {
    return;
  }
  workgroupIndex = uniformIndex;
  system = uniformIndex;
  findLanes(local);
  loadStateAll(local, 0, 0);
  if local == 0 {
    sharedEpoch = epochOf(dispatchCounts[uniformIndex]);
    dispatchCounts[uniformIndex] += 1;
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
      nextSample = stepAfter(step, batch.sampleEvery, batch.lastStep);
    }
    if step == epoch.end {
      break;
    }
    stepSystem(uniformIndex, local, step);
  }
  storeStateAll(local, 0, 0);
  endEpoch(local);
}
