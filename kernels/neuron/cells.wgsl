// The time loop of independent cells. One invocation keeps one cell in registers for a whole batch.
// State, Slots and the functions on them are printed from the .eq files and follow this text.

@group(0) @binding(5) var<storage, read> stateIn: array<u32>;

// `slotWords` has an offset and a stride (0 or 1) for each slot, then the values.
fn slotWord(slot: u32, lane: u32) -> u32 {
  return slotWords[slotWords[2 * slot] + lane * slotWords[2 * slot + 1]];
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn initialise(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let lane = laneOf(id, groups);
  if lane < batch.lanes {
    storeState(lane, initial(State(), loadSlots(lane), 0, 0));
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn advance(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let lane = laneOf(id, groups);
  if lane >= batch.lanes || calledOff() {
    return;
  }
  let slots = loadSlots(lane);
  var state = loadState(lane);
  var step = batch.start;
  var nextSample = batch.firstSample;
  var row = 0u;
  loop {
    // What depends on `stretchStart` alone is computed outside the inner loop.
    let stretchStart = step;
    let stop = stepsOn(stretchStart, stretch(state, slots, stretchStart, stretchStart), min(nextSample, batch.end));
    // The review stays inside this loop: a lane that left it for a spike would wait for its whole subgroup.
    // It counts down, since Dawn adds a guard against running forever to any loop whose bound is no constant.
    for (var left = u32(stop - stretchStart); left > 0u; left--) {
      let now = stop - i32(left);
      state = stepped(state, slots, now, stretchStart);
      if needsReview(state, slots, now, stretchStart) {
        let code = eventCode(state, slots, now, stretchStart);
        if code != 0 {
          logEvent(batch.firstLane + lane, now, code);
        }
        state = reviewed(state, slots, now, stretchStart);
      }
    }
    step = stop;
    if step == nextSample {
      observe(state, slots, step, step, row);
      row += batch.sampleWidth;
      nextSample = stepsOn(step, batch.sampleEvery, batch.lastStep);
    }
    if step == batch.end {
      break;
    }
  }
  storeState(lane, state);
}
