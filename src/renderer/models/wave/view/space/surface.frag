uniform sampler2D picture;
varying vec2 place;
varying float light;
varying float glint;

void main() {
  gl_FragColor = vec4(mix(texture2D(picture, place).rgb * light, vec3(0.8, 0.87, 1.0), glint), 1.0);
}
