// One step of resident.wgsl. It is written out for each bank of workgroup memory, so that the addresses are constants.
{
  const bank = {{bank}}u;
{{pass}}
  workgroupBarrier();
  var before = vec4f(0);
  var after = vec4f(0);
{{receive}}
  let current = step + {{offset}}u;
  let weight = select(0.0, 1.0 / f32(current - interval.window.x + 1u), current >= interval.window.x && current <= interval.window.y);
  let was = array(before, {{pressures}}, after);
  @each advanceCell(&cell#, &layer#, layered#, alongRow(was[#], was[# + 1], was[# + 2]), density#, stepFraction, weight);
  for (var index = injections.x; HAS_SOURCES && index < injections.y; index++) {
    let row = weightRow(INJECTIONS, index);
    let signal = signals[(current - interval.batchStart) * interval.channels + row.destination];
    let pushed = array(signal * weightsAt(row, 0u), signal * weightsAt(row, 1u));
    @each inject(&cell#, pushed[0], pushed[1], vec4(row.key == firstKey + 4u * #));
  }
}
