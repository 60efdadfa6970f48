// What every neuron shader begins with.

struct Batch {
  start: i32,
  end: i32,
  firstSample: i32,
  // The steps of an epoch.
  span: i32,
  sampleEvery: i32,
  lastStep: i32,
  sampleWidth: u32,
  eventCapacity: u32,
  parity: u32,
  // Of one population.
  lanes: u32,
  firstLane: u32,
  stateAt: u32,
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
@group(0) @binding(1) var<storage, read_write> events: Events;
@group(0) @binding(2) var<storage, read_write> stateOut: array<u32>;

fn laneOf(id: vec3u, groups: vec3u) -> u32 {
  return id.y * groups.x * WORKGROUP_SIZE + id.x;
}

// If the batch before ran out of room for events, it runs again, from the state that this one would overwrite.
fn calledOff() -> bool {
  return atomicLoad(&events.counts[1 - batch.parity]) > batch.eventCapacity;
}

// Unsigned, so that it cannot overflow.
fn stepsOn(step: i32, count: i32, limit: i32) -> i32 {
  return i32(min(u32(step) + u32(count), u32(limit)));
}
