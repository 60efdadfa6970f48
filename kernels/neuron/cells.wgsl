// The time loop of independent cells. One invocation keeps one cell in registers for a whole batch.
// State, Slots and the functions on them are printed from the .eq files and follow this text.

@group(0) @binding(5) var<storage, read> stateIn: array<u32>;

// `slotWords` has an offset and a stride (0 or 1) for each slot, then the values.
fn slotWord(slot: u32, lane: u32) -> u32 {
  return slotWords[slotWords[2 * slot] + lane * slotWords[2 * slot + 1]];
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn initialise(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
  let lane = invocationOf(id, workgroups);
  if lane < batch.lanes {
    storeState(lane, initial(State(), loadSlots(lane), 0, 0));
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn advance(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
  let lane = invocationOf(id, workgroups);
  if lane >= batch.lanes || cancelled() {
    return;
  }
  let slots = loadSlots(lane);
  var state = loadState(lane);
  var step = batch.start;
  var nextSample = batch.firstSample;
  var row = 0u;
  loop {
    // No stimulus has an edge inside an interval, so what depends on `intervalStart` alone is computed outside the
    // inner loop.
    let intervalStart = step;
    let stop = stepAfter(intervalStart, intervalSteps(state, slots, intervalStart, intervalStart), min(nextSample, batch.end));
    // Events are handled inside this loop, since an invocation that left it for a spike would wait for its whole
    // subgroup.
    // The loop counts down, since Dawn adds a guard against running forever to any loop whose bound is no constant.
    for (var left = u32(stop - intervalStart); left > 0u; left--) {
      let now = stop - i32(left);
      state = stepped(state, slots, now, intervalStart);
      if mayHaveEvent(state, slots, now, intervalStart) {
        let code = eventCode(state, slots, now, intervalStart);
        if code != 0 {
          logEvent(batch.firstLane + lane, now, code);
        }
        state = afterEvents(state, slots, now, intervalStart);
      }
    }
    step = stop;
    if step == nextSample {
      observe(state, slots, step, step, row);
      row += batch.sampleWidth;
      nextSample = stepAfter(step, batch.sampleEvery, batch.lastStep);
    }
    if step == batch.end {
      break;
    }
  }
  storeState(lane, state);
}
