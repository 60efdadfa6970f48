// The sparse kernels: source injection and probe sampling after a stage, and the reading of fields.

fn idOf(own: Invocation) -> u32 { return groupOf(own) * WORKGROUP_SIZE + own.local; }

@compute @workgroup_size(WORKGROUP_SIZE)
fn inject(own: Invocation) {
  if (idOf(own) >= tables[INJECTIONS]) { return; }
  let row = weightRow(INJECTIONS, idOf(own));
  var sum = 0.0;
  for (var at = row.first; at < row.end; at += 2) {
    sum += bitcast<f32>(tables[at + 1]) * signals[substep.signalsAt + (tables[at] >> 2u)];
  }
  next[row.destination] += sum;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn probe(own: Invocation) {
  if (idOf(own) >= tables[PROBES]) { return; }
  let row = weightRow(PROBES, idOf(own));
  var sum = 0.0;
  for (var at = row.first; at < row.end; at += 2) { sum += bitcast<f32>(tables[at + 1]) * next[tables[at]]; }
  samples[substep.samplesAt + row.destination] = sum;
}

// Sets the values of every solid element to 0.
@compute @workgroup_size(WORKGROUP_SIZE)
fn clearSolids(own: Invocation) {
  let place = placeOf(idOf(own));
  if (place.w >= shape.counts.w || medium[addressOf(shape.medium, place) + COURANT] != 0) { return; }
  for (var i = 0u; i < (DIMENSIONS + 1 + RELAXATIONS) * NODES; i++) { next[addressOf(shape.values, place) + i] = 0; }
}

fn basisAt(node: u32, x: f32) -> f32 {
  var weight = 1.0;
  for (var other = 0u; other < SIDE; other++) {
    if (other != node) { weight *= (x - NODE_PLACES[other]) / (NODE_PLACES[node] - NODE_PLACES[other]); }
  }
  return weight;
}

// Evaluates the entries of a hyperslab that lie in this block's own elements.
@compute @workgroup_size(WORKGROUP_SIZE)
fn hyperslab(own: Invocation) {
  var rest = idOf(own);
  var place = vec4u(0);
  // Along each axis, the nodes whose basis functions are not 0 here. On a face there is only one.
  var firsts = vec3u(0);
  var counts = vec3u(1);
  var within = vec3f(0);
  for (var axis = i32(DIMENSIONS) - 1; axis >= 0; axis--) {
    let selection = substep.selections[axis];
    let reached = (selection.first + rest % selection.count * selection.stride) % selection.period;
    let element = min(reached / selection.parts, selection.last);
    let part = reached - element * selection.parts;
    place[axis] = element + selection.offset;
    if (place[axis] - selection.ownFrom >= selection.ownCount) { return; }
    firsts[axis] = select(0, SIDE - 1, part == selection.parts);
    counts[axis] = select(SIDE, 1, part % selection.parts == 0);
    within[axis] = f32(part) / f32(selection.parts);
    rest /= selection.count;
  }
  place.w = rest + substep.firstMember;
  if (rest >= substep.members || place.w >= shape.counts.w) { return; }
  var sum = 0.0;
  for (var i = 0u; i < counts.x * counts.y * counts.z; i++) {
    let nodes = firsts + vec3u(i / (counts.y * counts.z), i / counts.z, i) % counts;
    var weight = 1.0;
    var node = 0u;
    for (var axis = 0u; axis < DIMENSIONS; axis++) {
      if (counts[axis] > 1) { weight *= basisAt(nodes[axis], within[axis]); }
      node = node * SIDE + nodes[axis];
    }
    if (substep.map == 0) { sum += weight * next[addressOf(shape.values, place) + node]; }
    else { sum += weight * maps[addressOf(shape.maps, place) + (substep.map - 1) * NODES + node]; }
  }
  samples[substep.samplesAt + idOf(own)] = select(max(sum, 0), sum, substep.map == 0);
}
