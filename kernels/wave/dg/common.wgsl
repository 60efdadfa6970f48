// Declarations that the discontinuous Galerkin kernels share. A capitalised name that none of them declares is a
// constant of the scheme. An element's values lie together, in the order of src/core/wave/dg/element.ts.

// A `place` holds an element's index along each axis, and then its member.
struct Strides { steps: vec4u, origin: u32 }

struct Shape {
  counts: vec4u, wraps: vec4u,
  // The range of cells that lie in no PML.
  openFrom: vec4u, openTo: vec4u,
  values: Strides, @align(16) medium: Strides, @align(16) maps: Strides, @align(16) parts: array<Strides, 3>,
}

// One axis of a hyperslab. Each element is divided into `parts`, and entry i lies (first + i·stride) % period parts
// into the grid.
struct Selection { count: u32, first: u32, stride: u32, parts: u32, period: u32, last: u32, offset: u32, ownFrom: u32, ownCount: u32, @align(16) unused: u32 }

struct Substep {
  share: f32, weight: f32, signalsAt: u32, samplesAt: u32,
  // The map that a hyperslab reads, counted from 1, or 0 for the pressure.
  map: u32, @align(16) selections: array<Selection, 3>,
  firstMember: u32, members: u32,
}

@group(0) @binding(0) var<uniform> substep: Substep;
@group(0) @binding(1) var<uniform> shape: Shape;
@group(0) @binding(2) var<storage, read> now: array<f32>;
@group(0) @binding(3) var<storage, read> base: array<f32>;
@group(0) @binding(4) var<storage, read_write> next: array<f32>;
@group(0) @binding(5) var<storage, read> medium: array<f32>;
@group(0) @binding(6) var<storage, read_write> maps: array<f32>;
@group(0) @binding(7) var<storage, read> tables: array<u32>;
@group(0) @binding(8) var<storage, read> signals: array<f32>;
@group(0) @binding(9) var<storage, read_write> samples: array<f32>;

struct Invocation {
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) local: u32,
}

fn groupOf(own: Invocation) -> u32 { return own.group.y * own.groups.x + own.group.x; }
fn addressOf(strides: Strides, place: vec4u) -> u32 { return strides.origin + dot(strides.steps, place); }

fn placeOf(element: u32) -> vec4u {
  let rows = select(element, element / shape.counts.z, DIMENSIONS > 2);
  let planes = select(rows, rows / shape.counts.y, DIMENSIONS > 1);
  let member = planes / shape.counts.x;
  return vec4u(planes, rows, element, member) - vec4u(member, planes, rows, 0) * shape.counts;
}
