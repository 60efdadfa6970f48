// One Runge-Kutta stage for every element. An invocation takes one line of nodes along each axis. A flow belongs to one
// line, so only the rates of pressure pass through workgroup memory. `@each` repeats a line of code for each
// relaxation.

struct Line {
  pressure: array<f32, SIDE>, flow: array<f32, SIDE>,
  courant: f32, slowness: f32, impedance: f32,
  lowPressure: f32, lowFlow: f32, lowSlowness: f32, lowImpedance: f32,
  highPressure: f32, highFlow: f32, highSlowness: f32, highImpedance: f32,
}

struct Rates { pressure: array<f32, SIDE>, flow: array<f32, SIDE> }

var<workgroup> sharedRates: array<f32, max(DIMENSIONS - 1, 1) * ELEMENTS * NODES>;

fn nodeOf(axis: u32, line: u32, i: u32) -> u32 {
  let step = select(select(1u, SIDE, axis + 2 == DIMENSIONS), LINES, axis == 0);
  return (line / step * SIDE + i) * step + line % step;
}

fn flowOf(axis: u32, line: u32, i: u32) -> u32 { return (axis + 1) * NODES + i * LINES + line; }

// The last stage writes over the values of the step's start.
fn baseAt(at: u32, last: bool) -> f32 {
  if (last) { return next[at]; }
  return base[at];
}

fn lineOf(place: vec4u, axis: u32, line: u32) -> Line {
  let at = addressOf(shape.values, place);
  let step = shape.values.steps[axis];
  let around = shape.wraps[axis] * shape.counts[axis] * step;
  let low = at - step + select(0, around, place[axis] == 0);
  let high = at + step - select(0, around, place[axis] + 1 == shape.counts[axis]);
  let material = addressOf(shape.medium, place);
  let apart = shape.medium.steps[axis];
  var pressure: array<f32, SIDE>;
  var flow: array<f32, SIDE>;
  for (var i = 0u; i < SIDE; i++) {
    pressure[i] = now[at + nodeOf(axis, line, i)];
    flow[i] = now[at + flowOf(axis, line, i)];
  }
  return Line(
    pressure, flow,
    medium[material + COURANT], medium[material + SLOWNESS], medium[material + IMPEDANCE],
    now[low + nodeOf(axis, line, SIDE - 1)], now[low + flowOf(axis, line, SIDE - 1)],
    medium[material - apart + SLOWNESS], medium[material - apart + IMPEDANCE],
    now[high + nodeOf(axis, line, 0)], now[high + flowOf(axis, line, 0)],
    medium[material + apart + SLOWNESS], medium[material + apart + IMPEDANCE],
  );
}

// Advances a line's flows by the stage, and returns the line's contribution to the rates of pressure.
fn along(place: vec4u, axis: u32, line: u32, given: Line, bases: array<f32, SIDE>, last: bool) -> array<f32, SIDE> {
  var rates = ratesOf(given);
  let beyond = place[axis] >= shape.openTo[axis];
  if (LAYERS[axis] > 0 && (place[axis] < shape.openFrom[axis] || beyond)) {
    let material = addressOf(shape.medium, place) + LAYERS[axis];
    let scale = medium[material];
    let damping = medium[material + 1];
    let gap = select(0, shape.openTo[axis] - shape.openFrom[axis], beyond);
    let at = addressOf(shape.parts[axis], place) - gap * shape.parts[axis].steps[axis] + line;
    var parts: array<f32, SIDE>;
    for (var i = 0u; i < SIDE; i++) {
      rates.flow[i] = stretchedRate(rates.flow[i], given.flow[i], scale, damping);
      rates.pressure[i] = stretchedRate(rates.pressure[i], now[at + i * LINES], scale, damping);
      parts[i] = advanced(baseAt(at + i * LINES, last), substep.share, rates.pressure[i]);
    }
    for (var i = 0u; i < SIDE; i++) { next[at + i * LINES] = parts[i]; }
  }
  let at = addressOf(shape.values, place);
  for (var i = 0u; i < SIDE; i++) { next[at + flowOf(axis, line, i)] = advanced(bases[i], substep.share, rates.flow[i]); }
  return rates.pressure;
}

fn basesOf(first: u32, last: bool) -> array<f32, SIDE> {
  var bases: array<f32, SIDE>;
  for (var i = 0u; i < SIDE; i++) { bases[i] = baseAt(first + i * LINES, last); }
  return bases;
}

fn shareRates(slot: u32, axis: u32, line: u32, rates: array<f32, SIDE>) {
  for (var i = 0u; i < SIDE; i++) { sharedRates[((axis - 1) * ELEMENTS + slot) * NODES + nodeOf(axis, line, i)] = rates[i]; }
}

fn finish(place: vec4u, node: u32, pressure: f32, start: f32, given: f32, last: bool) {
  let at = addressOf(shape.values, place) + node;
  var rate = given;
  let material = addressOf(shape.medium, place) + STRENGTH0;
  @each let kept# = at + (DIMENSIONS + 1 + #) * NODES; rate = relaxedRate(rate, now[kept#], medium[material + 2 * #]);
  @each next[kept#] = advanced(baseAt(kept#, last), substep.share, memoryRate(rate, now[kept#], medium[material + 2 * # + 1]));
  next[at] = advanced(start, substep.share, rate);
  if ((PEAK || RMS) && !last && substep.weight > 0) {
    let peak = addressOf(shape.maps, place) + node;
    let square = peak + u32(PEAK) * NODES;
    if (PEAK) { maps[peak] = nextPeak(maps[peak], pressure, substep.weight); }
    if (RMS) { maps[square] = nextMeanSquare(maps[square], pressure, substep.weight); }
  }
}

fn stage(own: Invocation, last: bool) {
  let slot = own.local / LINES;
  let line = own.local % LINES;
  let place = placeOf(groupOf(own) * ELEMENTS + slot);
  let real = place.w < shape.counts.w;
  var x: Line;
  var starts: array<f32, SIDE>;
  var rates: array<f32, SIDE>;
  if (real) {
    // Every value is read before any is written, so that the reads overlap.
    let first = addressOf(shape.values, place) + line;
    x = lineOf(place, 0, line);
    let y = lineOf(place, min(1, DIMENSIONS - 1), line);
    let z = lineOf(place, DIMENSIONS - 1, line);
    starts = basesOf(first, last);
    let xBases = basesOf(first + NODES, last);
    let yBases = basesOf(first + min(2, DIMENSIONS) * NODES, last);
    let zBases = basesOf(first + DIMENSIONS * NODES, last);
    rates = along(place, 0, line, x, xBases, last);
    if (DIMENSIONS > 1) { shareRates(slot, 1, line, along(place, 1, line, y, yBases, last)); }
    if (DIMENSIONS > 2) { shareRates(slot, 2, line, along(place, 2, line, z, zBases, last)); }
  }
  if (DIMENSIONS > 1) { workgroupBarrier(); }
  if (!real) { return; }
  for (var i = 0u; i < SIDE; i++) {
    let node = i * LINES + line;
    var rate = rates[i];
    if (DIMENSIONS > 1) { rate += sharedRates[slot * NODES + node]; }
    if (DIMENSIONS > 2) { rate += sharedRates[(ELEMENTS + slot) * NODES + node]; }
    finish(place, node, x.pressure[i], starts[i], rate, last);
  }
}

@compute @workgroup_size(ELEMENTS * LINES)
fn innerStage(own: Invocation) { stage(own, false); }

@compute @workgroup_size(ELEMENTS * LINES)
fn lastStage(own: Invocation) { stage(own, true); }
