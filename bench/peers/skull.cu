// The kernels of skull_peer.py, which compiles in the capitals that are not defined here. Both methods step the
// first-order equations on a staggered periodic grid, with z fastest. Lengths are in cells, and times in steps.
#define PLANE (NY * NZ)
#define NODES (NX * PLANE)
#define PI 3.14159265f

// Each node has the number of its material. `kept` is the share of the pressure that loss leaves after half a step.
__constant__ float density[] = {DENSITY}, stiffness[] = {STIFFNESS}, kept[] = {KEPT};
typedef const unsigned char *__restrict__ Materials;
typedef const float *__restrict__ In;
typedef float *__restrict__ Out;

// A thread has one y and z, and takes DEPTH nodes along x.
#define EACH_NODE                                                                                 \
  const int z = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y; \
  const int x0 = blockIdx.z * DEPTH;                                                              \
  const long long i0 = x0 * PLANE + y * NZ + z;                                                   \
  if (z >= NZ) return;                                                                            \
  _Pragma("unroll") for (int k = 0; k < DEPTH; k++)

// The share of a field that the perfectly matched layer (PML) leaves after half a step. Its profile is quartic.
__device__ float fade(float at, int size) {
  float depth = fmaxf(fmaxf(LAYER - at, at - (size - LAYER)), 0) / LAYER;
  return __expf(-0.5f * DAMPING * depth * depth * depth * depth);
}

// Both updates make all their loads before any store, so that the loads overlap.
__device__ void advanceFlow(Out flow, Materials material, float3 gradient, long long i, int x, int y, int z) {
  auto advanced = [&](float u, int stride, float slope, float left) {
    return left * (left * u - 2 * slope / (density[material[i]] + density[material[i + stride]]));
  };
  float u = advanced(flow[i], PLANE, gradient.x, fade(x + 0.5f, NX));
  float v = advanced(flow[NODES + i], NZ, gradient.y, fade(y + 0.5f, NY));
  float w = advanced(flow[2 * NODES + i], 1, gradient.z, fade(z + 0.5f, NZ));
  flow[i] = u, flow[NODES + i] = v, flow[2 * NODES + i] = w;
}

#define PRESSURE_PARAMETERS Out pressure, Materials material, Out parts, Out peak, In bowl, float drive, int recording
#define PRESSURE_ARGUMENTS pressure, material, parts, peak, bowl, drive, recording

// The PML splits the compression by axis. A part is stored only in the layers that damp it.
__device__ void advancePressure(PRESSURE_PARAMETERS, float3 strain, long long i, int x, int y, int z) {
  float p = pressure[i], source = x < BOWL_PLANES ? drive * bowl[i] : 0, divergence = 0;
  float left[] = {fade(x, NX), fade(y, NY), fade(z, NZ)}, strains[] = {strain.x, strain.y, strain.z}, before[3];
  for (int axis = 0; axis < 3; axis++) before[axis] = left[axis] < 1 ? parts[axis * NODES + i] : 0;
  for (int axis = 0; axis < 3; axis++) {
    float after = left[axis] * (left[axis] * before[axis] + strains[axis]);
    if (left[axis] < 1) parts[axis * NODES + i] = after;
    divergence += after - before[axis];
  }
  int m = material[i];
  pressure[i] = p = kept[m] * (kept[m] * p - stiffness[m] * divergence) + source;
  if (recording) peak[i] = fmaxf(peak[i], fabsf(p));
}

// The stencil: a derivative of order 8, half a cell beyond `f`. A thread's nodes share their loads along x.
__device__ float slope(In f, int stride) {
  return 1225.f / 1024 * (f[stride] - f[0]) - 245.f / 3072 * (f[2 * stride] - f[-stride]) +
         49.f / 5120 * (f[3 * stride] - f[-2 * stride]) - 5.f / 7168 * (f[4 * stride] - f[-3 * stride]);
}

extern "C" __global__ void stencilFlow(In pressure, Out flow, Materials material) {
  EACH_NODE {
    In p = pressure + i0 + k * PLANE;
    advanceFlow(flow, material, {slope(p, PLANE), slope(p, NZ), slope(p, 1)}, i0 + k * PLANE, x0 + k, y, z);
  }
}

extern "C" __global__ void stencilPressure(In flow, PRESSURE_PARAMETERS) {
  EACH_NODE {
    In u = flow + i0 + k * PLANE;
    float3 strain = {slope(u - PLANE, PLANE), slope(u + NODES - NZ, NZ), slope(u + 2 * NODES - 1, 1)};
    advancePressure(PRESSURE_ARGUMENTS, strain, i0 + k * PLANE, x0 + k, y, z);
  }
}

// The k-space method: multiplies three spectra by i k sinc(c |k| dt / 2) exp(± i k / 2), and by the FFT's scale.
// The gradient shifts ahead, and starts from the first spectrum alone.
#define MODES (NX * NY * (NZ / 2 + 1))
extern "C" __global__ void differentiate(float2 *spectra, int ofPressure) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= MODES) return;
  int z = i % (NZ / 2 + 1), y = i / (NZ / 2 + 1) % NY, x = i / (NZ / 2 + 1) / NY;
  float k[] = {2 * PI / NX * (x < NX / 2 ? x : x - NX), 2 * PI / NY * (y < NY / 2 ? y : y - NY), 2 * PI / NZ * z};
  float turn = 0.5f * REFERENCE_SPEED * sqrtf(k[0] * k[0] + k[1] * k[1] + k[2] * k[2]);
  float scale = (turn < 0.1f ? 1 - turn * turn / 6 : sinf(turn) / turn) / NODES;
  float2 in[] = {spectra[i], spectra[ofPressure ? i : MODES + i], spectra[ofPressure ? i : 2 * MODES + i]};
  for (int axis = 0; axis < 3; axis++) {
    float shift = (ofPressure ? 0.5f : -0.5f) * k[axis];
    float re = -scale * k[axis] * sinf(shift), im = scale * k[axis] * cosf(shift);
    spectra[axis * MODES + i] = {re * in[axis].x - im * in[axis].y, re * in[axis].y + im * in[axis].x};
  }
}

extern "C" __global__ void spectralFlow(In slopes, Out flow, Materials material) {
  EACH_NODE {
    In d = slopes + i0 + k * PLANE;
    advanceFlow(flow, material, {d[0], d[NODES], d[2 * NODES]}, i0 + k * PLANE, x0 + k, y, z);
  }
}

extern "C" __global__ void spectralPressure(In slopes, PRESSURE_PARAMETERS) {
  EACH_NODE {
    In d = slopes + i0 + k * PLANE;
    advancePressure(PRESSURE_ARGUMENTS, {d[0], d[NODES], d[2 * NODES]}, i0 + k * PLANE, x0 + k, y, z);
  }
}

// A band-limited point between nodes: a sinc in a window of eight nodes, of which this is the weight of the nth.
__device__ float tap(float at, int n) {
  float d = floorf(at) + n - 3 - at;
  return (fabsf(d) < 1e-2f ? 1 : sinf(PI * d) / (PI * d)) * expf(7.5f * (sqrtf(fmaxf(1 - d * d / 16, 0)) - 1));
}

// A block spreads one point of the bowl.
extern "C" __global__ void spread(float *bowl, In points) {
  In at = points + 3 * blockIdx.x;
  int x = threadIdx.z, y = threadIdx.y, z = threadIdx.x;
  int i = ((int)at[0] + x - 3) * PLANE + ((int)at[1] + y - 3) * NZ + (int)at[2] + z - 3;
  atomicAdd(bowl + i, tap(at[0], x) * tap(at[1], y) * tap(at[2], z));
}

extern "C" __global__ void probe(In pressure, In positions, Out samples) {
  float at = positions[blockIdx.x], sum = 0;
  for (int n = 0; n < 8; n++) sum += tap(at, n) * pressure[((int)at + n - 3) * PLANE + NY / 2 * NZ + NZ / 2];
  samples[blockIdx.x] = sum;
}
