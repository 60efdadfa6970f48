// Starts a batch that works in place from a copy, so that it can run again.

@group(0) @binding(3) var<storage, read> stateIn: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn carry(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  if calledOff() {
    return;
  }
  for (var word = laneOf(id, groups); word < arrayLength(&stateIn); word += groups.x * groups.y * WORKGROUP_SIZE) {
    stateOut[word] = stateIn[word];
  }
}
