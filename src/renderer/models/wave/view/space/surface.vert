attribute vec2 slope;
uniform float gloss;
varying vec2 place;
varying float light;
varying float glint;

const vec3 LAMP = normalize(vec3(-0.45, -0.35, 0.8));

void main() {
  float facing = max(dot(normalize(vec3(-slope, 1.0)), LAMP), 0.0);
  // A level patch keeps the colour of the colour bar.
  light = 1.0 + 0.4 * gloss * (facing - LAMP.z);
  glint = gloss * (0.04 + 0.14 * pow(facing, 24.0));
  place = uv;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
}
