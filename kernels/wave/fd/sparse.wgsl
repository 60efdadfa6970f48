// The sparse kernels: source injection and probe sampling after a step, and the reading of fields. `@each` repeats a
// line of code for each relaxation, as # counts them.

struct Selection { count: u32, first: u32, stride: u32, period: u32, offset: u32, limit: u32, step: u32, unused: u32 }

struct Step {
  stepFraction: f32, weight: f32, signalsAt: u32,
  samplesAt: i32,
  // The origin of the array that a hyperslab reads, and whether that array lies in `state`.
  origin: u32, inState: u32, unused: vec2u,
  selections: array<Selection, 4>,
}

@group(0) @binding(0) var<uniform> step: Step;
@group(0) @binding(2) var<storage, read_write> pressure: array<f32>;
@group(0) @binding(3) var<storage, read_write> state: array<f32>;
@group(0) @binding(4) var<storage, read> medium: array<f32>;

struct Place {
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) local: u32,
}

fn idOf(place: Place) -> u32 { return (place.group.y * place.groups.x + place.group.x) * WORKGROUP_SIZE + place.local; }
fn pressureAt(at: u32) -> f32 { return pressure[at]; }

@compute @workgroup_size(WORKGROUP_SIZE)
fn inject(place: Place) {
  if (idOf(place) >= tables[INJECTIONS]) { return; }
  let row = weightRow(INJECTIONS, idOf(place));
  let member = row.key / OUTER_CELLS;
  let sums = injectionOf(row, step.signalsAt);
  let at = member * PRESSURE_LENGTH + ORIGIN + row.destination;
  if (NONLINEAR) {
    // The source adds to q; see `steepenedChange`.
    let nonlinearity = medium[member * tables[MEDIUM_STEP] + NONLINEARITY + ORIGIN + row.destination];
    pressure[at] += sums.x / (1 - nonlinearity * (2 * pressure[at] + sums.x));
  } else {
    pressure[at] += sums.x;
  }
  state[member * STATE_LENGTH + ORIGIN + row.destination] += sums.y;
  @each state[member * STATE_LENGTH + MEMORIES + # * PRESSURE_LENGTH + ORIGIN + row.destination] += sums.x;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn probe(place: Place) {
  if (idOf(place) < tables[PROBES]) { sample(weightRow(PROBES, idOf(place)), u32(step.samplesAt)); }
}

// Sets the state to 0 in solids, on soft sides and in the margins.
@compute @workgroup_size(WORKGROUP_SIZE)
fn clearSolids(place: Place) {
  let member = idOf(place) / PRESSURE_LENGTH;
  let at = idOf(place) % PRESSURE_LENGTH;
  if (member >= tables[MEMBERS] || medium[member * tables[MEDIUM_STEP] + at] != 0) { return; }
  pressure[member * PRESSURE_LENGTH + at] = 0;
  state[member * STATE_LENGTH + at] = 0;
  @each state[member * STATE_LENGTH + MEMORIES + # * PRESSURE_LENGTH + at] = 0;
}

// Copies the nodes of a hyperslab that this block has.
@compute @workgroup_size(WORKGROUP_SIZE)
fn hyperslab(place: Place) {
  var rest = idOf(place);
  var at = step.origin;
  for (var axis = 3; axis >= 0; axis--) {
    let selection = step.selections[axis];
    let cell = (selection.first + rest % selection.count * selection.stride) % selection.period - selection.offset;
    if (cell >= selection.limit) { return; }
    at += cell * selection.step;
    rest /= selection.count;
  }
  if (rest > 0u) { return; }
  if (step.inState == 1u) { samples[u32(step.samplesAt) + idOf(place)] = state[at]; }
  else { samples[u32(step.samplesAt) + idOf(place)] = pressure[at]; }
}
