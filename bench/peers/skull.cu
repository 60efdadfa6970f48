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

__device__ void advanceFlow(Out flow, Materials material, float3 gradient, long long i, int x, int y, int z) {
  auto advance = [&](int axis, int stride, float slope, float left) {
    float mean = 0.5f * (density[material[i]] + density[material[i + stride]]);
    flow[axis * NODES + i] = left * (left * flow[axis * NODES + i] - slope / mean);
  };
  advance(0, PLANE, gradient.x, fade(x + 0.5f, NX));
  advance(1, NZ, gradient.y, fade(y + 0.5f, NY));
  advance(2, 1, gradient.z, fade(z + 0.5f, NZ));
}

// The PML splits the compression by axis. A part is stored only in the layers that damp it.
__device__ float change(float *part, float strain, int at, int size) {
  if (at >= LAYER && at <= size - LAYER) return strain;
  float left = fade(at, size), before = *part;
  *part = left * (left * before + strain);
  return *part - before;
}

#define PRESSURE_PARAMETERS Out pressure, Materials material, Out parts, Out peak, In bowl, float drive, int recording
#define PRESSURE_ARGUMENTS pressure, material, parts, peak, bowl, drive, recording

__device__ void advancePressure(PRESSURE_PARAMETERS, float3 strain, long long i, int x, int y, int z) {
  float p = pressure[i], left = kept[material[i]], source = x < BOWL_PLANES ? drive * bowl[i] : 0;
  float divergence = change(parts + i, strain.x, x, NX) + change(parts + NODES + i, strain.y, y, NY) +
                     change(parts + 2 * NODES + i, strain.z, z, NZ);
  pressure[i] = p = left * (left * p - stiffness[material[i]] * divergence) + source;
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
