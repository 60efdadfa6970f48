// Lights the sprite as a sphere, gently enough that its colour can still be read against the colour bar.
uniform sampler2D colourMap;

varying float shade;

void main() {
  vec2 offset = 2.0 * gl_PointCoord - 1.0;
  float squared = dot(offset, offset);
  if (squared > 1.0) discard;
  vec3 normal = vec3(offset.x, -offset.y, sqrt(1.0 - squared));
  float light = 0.78 + 0.3 * dot(normal, normalize(vec3(-0.4, 0.6, 0.7)));
  gl_FragColor = vec4(light * texture2D(colourMap, vec2(shade, 0.5)).rgb, 1.0);
}
