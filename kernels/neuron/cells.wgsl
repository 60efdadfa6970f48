// The time loop of independent cells. One invocation keeps one cell in registers for a whole batch.
// State, Slots and the functions on them are printed from membrane.eq and follow this text.

struct Batch {
  start: i32,
  end: i32,
  firstSample: i32,
  sampleEvery: i32,
  lastStep: i32,
  sampleWidth: u32,
  lanes: u32,
  firstLane: u32,
  eventCapacity: u32,
  parity: u32,
  snapshotAt: u32,
  snapshotStride: u32,
  snapshotCells: u32,
  snapshotRows: u32,
}

struct Event {
  lane: u32,
  step: i32,
  code: f32,
}

struct Events {
  // One count for even batches and one for odd. A count runs on past the capacity.
  counts: array<atomic<u32>, 2>,
  list: array<Event>,
}

@group(0) @binding(0) var<uniform> batch: Batch;
// An offset and a stride (0 or 1) for each slot, then the values.
@group(0) @binding(1) var<storage, read> slotWords: array<u32>;
@group(0) @binding(2) var<storage, read> stateIn: array<u32>;
@group(0) @binding(3) var<storage, read_write> stateOut: array<u32>;
@group(0) @binding(4) var<storage, read_write> events: Events;
@group(0) @binding(5) var<storage, read_write> samples: array<f32>;

fn laneOf(id: vec3u, groups: vec3u) -> u32 {
  return id.y * groups.x * WORKGROUP_SIZE + id.x;
}

fn slotWord(slot: u32, lane: u32) -> u32 {
  return slotWords[slotWords[2 * slot] + lane * slotWords[2 * slot + 1]];
}

// Compares bits, because WGSL may assume that no NaN exists.
fn beyond(x: f32, bound: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > bitcast<u32>(bound);
}

fn logEvent(lane: u32, step: i32, code: f32) {
  let index = atomicAdd(&events.counts[batch.parity], 1u);
  if index < batch.eventCapacity {
    events.list[index] = Event(batch.firstLane + lane, step, code);
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn initialise(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let lane = laneOf(id, groups);
  if lane < batch.lanes {
    storeState(lane, initial(State(), loadSlots(lane), 0));
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn advance(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let lane = laneOf(id, groups);
  // If the batch before ran out of room for events, it runs again, from the state that this one would overwrite.
  if lane >= batch.lanes || atomicLoad(&events.counts[1 - batch.parity]) > batch.eventCapacity {
    return;
  }
  let slots = loadSlots(lane);
  var state = loadState(lane);
  var step = batch.start;
  var nextSample = batch.firstSample;
  var row = 0u;
  loop {
    // The review stays inside this loop: a lane that left it for a spike would wait for its whole subgroup.
    for (let stop = min(nextSample, batch.end); step < stop; step++) {
      state = stepped(state, slots, step);
      if needsReview(state, slots, step) {
        let code = eventCode(state, slots, step);
        if code != 0 {
          logEvent(lane, step, code);
        }
        state = reviewed(state, slots, step);
      }
    }
    if step == nextSample {
      observe(state, slots, step, row);
      row += batch.sampleWidth;
      nextSample += min(batch.sampleEvery, batch.lastStep - step);
    }
    if step == batch.end {
      break;
    }
  }
  storeState(lane, state);
}

// Thins the first rows of the new state to what a view can show.
@compute @workgroup_size(WORKGROUP_SIZE)
fn snapshot(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let shown = laneOf(id, groups);
  if shown < batch.snapshotCells {
    for (var row = 0u; row < batch.snapshotRows; row++) {
      let word = stateOut[row * batch.lanes + shown * batch.snapshotStride];
      samples[batch.snapshotAt + row * batch.snapshotCells + shown] = bitcast<f32>(word);
    }
  }
}
