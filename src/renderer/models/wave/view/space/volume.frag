// Marches through the unit cube from the eye to the back face, or to the first slice in the way.
precision highp sampler3D;

uniform sampler3D levels;
uniform sampler2D colours;
uniform vec3 counts;
// Where each slice cuts its axis; negative if it is hidden.
uniform vec3 slices;
// The level at which the field is zero.
uniform float still;
varying vec3 exit;
varying vec3 eye;

const float STEPS = 56.0;
const float DENSITY = 26.0;
// A field below this fraction of the colour map's limit is transparent.
const float FAINTEST = 0.3;
const vec3 LAMP = vec3(0.008, 0.004, 0.018);

float levelAt(vec3 place) {
  return textureLod(levels, ((place * (counts - 1.0) + 0.5) / counts).zyx, 0.0).r;
}

float strengthOf(float level) {
  return abs(level - still) / (1.0 - still);
}

void main() {
  vec3 ray = exit - eye;
  vec3 entries = min(-eye / ray, (1.0 - eye) / ray);
  float near = max(max(entries.x, entries.y), max(entries.z, 0.0));
  float far = 1.0;
  vec3 cuts = (slices - eye) / ray;
  for (int axis = 0; axis < 3; axis++) {
    if (slices[axis] >= 0.0 && cuts[axis] > near - 1e-5) far = min(far, cuts[axis]);
  }

  float reach = max(far - near, 0.0) * length(ray);
  float count = ceil(reach * STEPS);
  vec4 sum = vec4(0.0);
  for (float i = 0.5; i < count && sum.a < 0.98; i++) {
    vec3 place = eye + ray * mix(near, far, i / count);
    float level = levelAt(place);
    float strength = strengthOf(level);
    if (strength < FAINTEST) continue;
    float opacity = 1.0 - exp(-DENSITY * smoothstep(FAINTEST, 0.9, strength) * reach / count);
    // Where the field weakens toward the lamp, the cloud faces it.
    float light = clamp(1.0 + 4.0 * (strength - strengthOf(levelAt(place + LAMP))), 0.6, 1.4);
    vec3 colour = min(light * textureLod(colours, vec2(level, 0.5), 0.0).rgb, 1.0);
    sum += (1.0 - sum.a) * opacity * vec4(colour, 1.0);
  }
  gl_FragColor = sum;
}
