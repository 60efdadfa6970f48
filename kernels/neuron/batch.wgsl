// Every neuron shader begins with these declarations.

struct Batch {
  start: i32,
  end: i32,
  firstSample: i32,
  // The number of steps in one dispatch of epochs.wgsl.
  epochSteps: i32,
  sampleEvery: i32,
  lastStep: i32,
  sampleWidth: u32,
  eventCapacity: u32,
  parity: u32,
  sampleCount: i32,
  // The rest describes one zone.
  lanes: u32,
  firstLane: u32,
  stateAt: u32,
  snapshotAt: u32,
  snapshotStride: u32,
  snapshotLanes: u32,
  snapshotVariables: u32,
  // The lanes that keyframes.wgsl samples.
  probedLanes: u32,
}

struct Event {
  lane: u32,
  step: i32,
  code: f32,
}

struct Events {
  // There is one count for even batches and one for odd. A count goes on rising past the capacity.
  counts: array<atomic<u32>, 2>,
  list: array<Event>,
}

@group(0) @binding(0) var<uniform> batch: Batch;
@group(0) @binding(1) var<storage, read_write> events: Events;
@group(0) @binding(2) var<storage, read_write> stateOut: array<u32>;

fn invocationOf(id: vec3u, workgroups: vec3u) -> u32 {
  return id.y * workgroups.x * WORKGROUP_SIZE + id.x;
}

// If the previous batch overflowed the event list, it must run again from the state that this batch would overwrite.
fn cancelled() -> bool {
  return atomicLoad(&events.counts[1 - batch.parity]) > batch.eventCapacity;
}

// Gives min(step + count, limit). The sum is unsigned, so that it cannot overflow.
fn stepAfter(step: i32, count: i32, limit: i32) -> i32 {
  return i32(min(u32(step) + u32(count), u32(limit)));
}
