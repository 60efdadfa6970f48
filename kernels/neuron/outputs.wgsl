// The buffers that cells read and write besides their state.

@group(0) @binding(3) var<storage, read> slotWords: array<u32>;
@group(0) @binding(4) var<storage, read_write> samples: array<f32>;

// Compares bits, because WGSL may assume that no NaN exists.
fn beyond(x: f32, bound: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > bitcast<u32>(bound);
}

fn logEvent(lane: u32, step: i32, code: f32) {
  let index = atomicAdd(&events.counts[batch.parity], 1u);
  if index < batch.eventCapacity {
    events.list[index] = Event(lane, step, code);
  }
}

// Thins the first variables of the new state to what a view can show.
@compute @workgroup_size(WORKGROUP_SIZE)
fn snapshot(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
  let shown = invocationOf(id, workgroups);
  if shown < batch.snapshotLanes {
    for (var i = 0u; i < batch.snapshotVariables; i++) {
      let word = stateOut[batch.stateAt + i * batch.lanes + shown * batch.snapshotStride];
      samples[batch.snapshotAt + i * batch.snapshotLanes + shown] = bitcast<f32>(word);
    }
  }
}
