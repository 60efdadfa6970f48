// A cell as a point sprite, raised by its voltage.
attribute float voltage;
attribute float value;

uniform vec2 valueRange;
uniform float liftPerMillivolt;
uniform float restingVoltage;
uniform float diameter;
uniform float pixelsAtUnitDepth;

varying float shade;

void main() {
  shade = (value - valueRange.x) / (valueRange.y - valueRange.x);
  vec3 raised = position + vec3(0.0, liftPerMillivolt * clamp(voltage - restingVoltage, -150.0, 150.0), 0.0);
  vec4 seen = modelViewMatrix * vec4(raised, 1.0);
  gl_Position = projectionMatrix * seen;
  gl_PointSize = max(diameter * pixelsAtUnitDepth / -seen.z, 1.5);
}
