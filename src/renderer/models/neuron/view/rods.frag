// A cone of a cell is lit as a tube. A connection has one tint, and brightens as its source spikes.
uniform sampler2D colourMap;
uniform float caps;
uniform vec4 tint;

varying vec2 shades;
varying vec2 offset;
varying vec3 extent;

void main() {
  float share = clamp(offset.x / max(extent.z, 1e-9), 0.0, 1.0);
  vec2 away = (offset - vec2(share * extent.z, 0.0)) / mix(extent.x, extent.y, share);
  float squared = dot(away, away);
  if (squared > 1.0) discard;
  float shade = mix(shades.x, shades.y, share);
  if (caps > 0.0) {
    float light = 0.8 + 0.25 * sqrt(1.0 - min(away.y * away.y, 1.0));
    gl_FragColor = vec4(light * texture2D(colourMap, vec2(shade, 0.5)).rgb, 1.0);
  } else {
    float alpha = mix(tint.a, min(5.0 * tint.a, 1.0), smoothstep(0.25, 0.6, shade)) * min(2.0 - 2.0 * squared, 1.0);
    gl_FragColor = vec4(tint.rgb * alpha, alpha);
  }
}
