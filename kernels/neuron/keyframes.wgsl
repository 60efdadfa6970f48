// Takes the dense samples of a live view, in place of samples.wgsl. A batch would wait for a cell that stopped for each
// of them. So the time loop only keeps that cell's state now and then, as a keyframe, and `fillSamples` then steps on
// from all keyframes at once. A keyframe is a lane's number and its state. Keyframes follow the state in `stateOut`.

const KEYFRAME_STEPS = 128;

fn rowsOfKeyframe() -> i32 {
  return max(KEYFRAME_STEPS / batch.sampleEvery, 1);
}

fn keyframeAt(keyframe: u32) -> u32 {
  return VARIABLES * batch.lanes + keyframe * (1 + VARIABLES);
}

// Keeps a cell's keyframe number `index` of the batch, and gives the step of its next.
fn sample(lane: u32, state: State, slots: Slots, step: i32, index: u32) -> i32 {
  let at = keyframeAt(index * batch.probedLanes + probeNumber(slots));
  stateOut[at] = lane;
  storeState(at + 1, 1, state);
  return stepAfter(step, rowsOfKeyframe() * batch.sampleEvery, batch.lastStep);
}

@compute @workgroup_size(THREADS)
fn fillSamples(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
  let keyframe = laneOf(id, workgroups);
  let firstRow = i32(keyframe / batch.probedLanes) * rowsOfKeyframe();
  let endRow = min(firstRow + rowsOfKeyframe(), batch.sampleCount);
  if firstRow >= endRow {
    return;
  }
  let slots = loadSlots(stateOut[keyframeAt(keyframe)]);
  var state = loadKeyframe(keyframeAt(keyframe) + 1, 1);
  var step = stepAfter(batch.firstSample, firstRow * batch.sampleEvery, batch.lastStep);
  for (var row = firstRow; row < endRow; row++) {
    // Events are left out, since they change nothing that a probe shows before a divergence.
    for (let due = stepAfter(batch.firstSample, row * batch.sampleEvery, batch.lastStep); step < due; step++) {
      state = stepped(state, slots, step, step);
    }
    observe(state, slots, step, step, u32(row) * batch.sampleWidth);
  }
}
