varying vec3 exit;
varying vec3 eye;

void main() {
  exit = position;
  eye = (inverse(modelMatrix) * vec4(cameraPosition, 1.0)).xyz;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
}
