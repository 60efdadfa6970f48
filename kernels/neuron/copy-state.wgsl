// Copies the state before a batch that updates it in place, so that the batch can run again.

@group(0) @binding(3) var<storage, read> stateIn: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn copyState(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
  if cancelled() {
    return;
  }
  for (var word = invocationOf(id, workgroups); word < arrayLength(&stateIn); word += workgroups.x * workgroups.y * WORKGROUP_SIZE) {
    stateOut[word] = stateIn[word];
  }
}
