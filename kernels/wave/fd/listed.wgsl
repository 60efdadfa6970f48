// The tiles that stencil.wgsl steps from a list, and the box of vectors that a wave may have reached. All values outside
// that box are exactly 0, and a step would leave them so.

struct Reach { low: vec3i, high: vec3i }

// The two boxes take the bindings of the signals and the samples, which a step does not use. They swap at each step.
@group(0) @binding(6) var<storage, read> reach: Reach;
@group(0) @binding(7) var<storage, read_write> nextReach: array<atomic<i32>, 8>;
@group(0) @binding(8) var<storage, read> list: array<Tile>;

const RADIUS = vec3i(vec3u(ORDER / 2u, ORDER / 2u, 1u));

fn tileAt(group: u32) -> Tile { return list[min(group, arrayLength(&list) - 1u)]; }

fn isReached(low: vec3i, high: vec3i) -> bool { return all((low >= reach.low) & (high <= reach.high)); }

// The next box lacks what the last step added to this one.
fn carryReach() {
  for (var dim = 0u; dim < 3u; dim++) {
    atomicMin(&nextReach[dim], reach.low[dim]);
    atomicMax(&nextReach[4u + dim], reach.high[dim]);
  }
}

fn isAtRest(place: vec3u) -> bool { return !isReached(vec3i(place), vec3i(place)); }

// Widens the next box to all the vectors that will read this pressure.
fn spread(place: vec3u, pressure: vec4f) {
  let low = vec3i(place) - RADIUS;
  let high = vec3i(place) + RADIUS;
  if (isReached(low, high) || all(pressure == vec4f(0))) { return; }
  for (var dim = 0u; dim < 3u; dim++) {
    if (low[dim] < reach.low[dim]) { atomicMin(&nextReach[dim], low[dim]); }
    if (high[dim] > reach.high[dim]) { atomicMax(&nextReach[4u + dim], high[dim]); }
  }
}
