// The time loop of independent cells. One invocation keeps one cell in registers for a whole batch.
// State, Slots and the functions on them are printed from the .eq files and follow this text, with the constants.

@group(0) @binding(5) var<storage, read> stateIn: array<u32>;

// `slotWords` has an offset and a stride (0 or 1) for each slot, then the values.
fn slotWord(slot: u32, lane: u32) -> u32 {
  return slotWords[slotWords[2 * slot] + lane * slotWords[2 * slot + 1]];
}

fn laneOf(id: vec3u, workgroups: vec3u) -> u32 {
  return id.y * workgroups.x * THREADS + id.x;
}

@compute @workgroup_size(THREADS)
fn initialise(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
  let lane = laneOf(id, workgroups);
  if lane < batch.lanes {
    storeState(lane, batch.lanes, initial(State(), loadSlots(lane), 0, 0));
  }
}

@compute @workgroup_size(THREADS)
fn advance(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
  let lane = laneOf(id, workgroups);
  if lane >= batch.lanes || cancelled() {
    return;
  }
  let slots = loadSlots(lane);
  var state = loadState(lane, batch.lanes);
  var step = batch.start;
  // A cell without a probe never stops for a sample.
  var nextSample = select(-1, batch.firstSample, isProbed(slots));
  var sampled = 0u;
  if step == nextSample {
    nextSample = sample(lane, state, slots, step, sampled);
    sampled++;
  }
  loop {
    // No stimulus has an edge inside an interval, so what depends on `intervalStart` alone is computed outside the
    // inner loop.
    let intervalStart = step;
    let stop = stepAfter(intervalStart, intervalSteps(state, slots, intervalStart, intervalStart), batch.end);
    // Events and samples are handled inside this loop, since an invocation that left it would wait for its whole
    // subgroup.
    // The loop counts down, since Dawn adds a guard against running forever to any loop whose bound is no constant.
    for (var left = u32(stop - intervalStart); left > 0u; left--) {
      let now = stop - i32(left);
      state = stepped(state, slots, now, intervalStart);
      let happened = mayHaveEvent(state, slots, now, intervalStart);
      if happened | (HAS_PROBES & (now + 1 == nextSample)) {
        if happened {
          // The slots are loaded again, so that those which only events need hold no registers between them.
          let eventSlots = loadSlots(lane);
          let code = eventCode(state, eventSlots, now, intervalStart);
          if code != 0 {
            logEvent(batch.firstLane + lane, now, code);
          }
          state = afterEvents(state, eventSlots, now, intervalStart);
        }
        if now + 1 == nextSample {
          nextSample = sample(lane, state, slots, now + 1, sampled);
          sampled++;
        }
      }
    }
    step = stop;
    if step == batch.end {
      break;
    }
  }
  storeState(lane, batch.lanes, state);
  reserveRegisters(lane);
}
