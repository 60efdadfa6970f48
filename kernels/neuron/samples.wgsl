// Takes the samples of independent cells within their time loop.

// Takes a cell's sample number `index` of the batch, and gives the step of its next.
fn sample(lane: u32, state: State, slots: Slots, step: i32, index: u32) -> i32 {
  observe(state, slots, step, step, index * batch.sampleWidth);
  return stepAfter(step, batch.sampleEvery, batch.lastStep);
}
