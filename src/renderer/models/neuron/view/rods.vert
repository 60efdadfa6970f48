// A tapering rod as a quad that faces the eye. position.x picks its end, and position.y its side.
attribute vec4 start;
attribute vec4 end;
attribute vec2 voltage;
attribute vec2 value;

uniform vec2 valueRange;
uniform float liftPerMillivolt;
uniform float restingVoltage;
uniform float pixelsAtUnitDepth;
uniform float leastPixels;
uniform float caps;

varying vec2 shades;
varying vec2 offset;
varying vec3 extent;

vec4 seen(vec3 centre, float millivolts) {
  float lift = liftPerMillivolt * clamp(millivolts - restingVoltage, -150.0, 150.0);
  return modelViewMatrix * vec4(centre + vec3(0.0, lift, 0.0), 1.0);
}

void main() {
  vec4 a = seen(start.xyz, voltage.x);
  vec4 b = seen(end.xyz, voltage.y);
  // Lengths from here on are as they look at a depth of 1.
  vec2 depths = max(-vec2(a.z, b.z), 0.001);
  vec2 radii = max(vec2(start.w, end.w) / depths, leastPixels / pixelsAtUnitDepth);
  vec2 span = b.xy / depths.y - a.xy / depths.x;
  vec2 along = length(span) > 1e-7 ? normalize(span) : vec2(1.0, 0.0);
  float radius = max(radii.x, radii.y);
  vec2 corner = vec2(caps * (2.0 * position.x - 1.0), position.y) * radius;

  shades = (value - valueRange.x) / (valueRange.y - valueRange.x);
  offset = corner + vec2(position.x * length(span), 0.0);
  extent = vec3(radii, length(span));
  float depth = mix(depths.x, depths.y, position.x);
  vec2 projected = mix(a.xy, b.xy, position.x) / depth + corner.x * along + corner.y * vec2(-along.y, along.x);
  depth -= caps * min(mix(start.w, end.w, position.x), 0.5 * depth);
  vec4 clip = projectionMatrix * vec4(projected * depth, -depth, 1.0);
  gl_Position = min(depths.x, depths.y) > 0.01 ? clip / clip.w : vec4(0.0, 0.0, 2.0, 1.0);
}
