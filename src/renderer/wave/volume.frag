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
const float DENSITY = 9.0;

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
    float level = texture(levels, ((place * (counts - 1.0) + 0.5) / counts).zyx).r;
    float strength = smoothstep(0.15, 1.0, abs(level - still) / (1.0 - still));
    float opacity = 1.0 - exp(-DENSITY * strength * reach / count);
    sum += (1.0 - sum.a) * opacity * vec4(textureLod(colours, vec2(level, 0.5), 0.0).rgb, 1.0);
  }
  gl_FragColor = sum;
}
