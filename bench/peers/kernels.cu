// Hand-written kernels for cuda_peer.py. SIDE and the weights of the stencil, W1 to W4, are compiled in.
#include "squid.h"

// A cell stays in registers for the whole run.
extern "C" __global__ void cells(float *last, int count, int steps, float dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  Cell c = resting();
  float drive = driveOf(i, count);
  for (int step = 0; step < steps; step++) c = stepped(c, drive, dt);
  last[i] = c.v;
}

// One block keeps the line in registers. It has the increment form, since the textbook one drifts in so long a run.
#define OWN 12
#define THREADS ((SIDE + OWN - 1) / OWN)
extern "C" __global__ void line(float *pressure, const float *rate, const float *pull, int steps) {
  __shared__ float edges[2][2][THREADS + 2];
  int t = threadIdx.x;
  float p[OWN], q[OWN], c[OWN];
#pragma unroll
  for (int k = 0; k < OWN; k++) {
    int i = t * OWN + k;
    p[k] = i < SIDE ? pressure[i] : 0, q[k] = i < SIDE ? rate[i] : 0, c[k] = i < SIDE ? pull[i] : 0;
  }
  if (t < 2) edges[t][0][THREADS + 1] = edges[t][1][0] = 0;
  for (int step = 0; step < steps; step++) {
    edges[step & 1][0][t + 1] = p[0], edges[step & 1][1][t + 1] = p[OWN - 1];
    __syncthreads();
    float behind = p[0] - edges[step & 1][1][t], beyond = edges[step & 1][0][t + 2];
#pragma unroll
    for (int k = 0; k < OWN; k++) {
      float ahead = (k + 1 < OWN ? p[(k + 1) % OWN] : beyond) - p[k];
      q[k] += c[k] * (ahead - behind);
      p[k] += q[k];
      behind = ahead;
    }
  }
#pragma unroll
  for (int k = 0; k < OWN; k++)
    if (t * OWN + k < SIDE) pressure[t * OWN + k] = p[k];
}

// Order 2 in the textbook form, which moves 16 B a point, with four points a thread. `pull` is 0 on the rim.
extern "C" __global__ void plane(const float4 *__restrict__ now, float4 *__restrict__ next,
                                 const float4 *__restrict__ pull) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (y < 1 || y >= SIDE - 1) return;
  int at = y * (SIDE / 4) + x;
  float4 p = now[at], up = now[at - SIDE / 4], down = now[at + SIDE / 4], c = pull[at], o = next[at];
  o.x = 2 * p.x - o.x + c.x * (now[at - 1].w + p.y + up.x + down.x - 4 * p.x);
  o.y = 2 * p.y - o.y + c.y * (p.x + p.z + up.y + down.y - 4 * p.y);
  o.z = 2 * p.z - o.z + c.z * (p.y + p.w + up.z + down.z - 4 * p.z);
  o.w = 2 * p.w - o.w + c.w * (p.z + now[at + 1].x + up.w + down.w - 4 * p.w);
  next[at] = o;
}

// Order 8, likewise. A block of 32 × 16 streams along z, with its column in registers and its plane in shared memory.
#define DEPTH 64
extern "C" __global__ void cube(const float *__restrict__ now, float *__restrict__ next,
                                const float *__restrict__ pull) {
  __shared__ float tile[2][16 + 8][32 + 8];
  const float w[5] = {-6 * (W1 + W2 + W3 + W4), W1, W2, W3, W4};
  const int sheet = SIDE * SIDE, tx = threadIdx.x, ty = threadIdx.y;
  int from = max(4, (int)blockIdx.z * DEPTH), to = min(SIDE - 4, ((int)blockIdx.z + 1) * DEPTH);
  int at = from * sheet + (blockIdx.y * 16 + ty) * SIDE + blockIdx.x * 32 + tx;
  float column[9];
#pragma unroll
  for (int k = 1; k < 9; k++) column[k] = now[at + (k - 5) * sheet];
#pragma unroll 4
  for (int z = from; z < to; z++, at += sheet) {
    float(*t)[32 + 8] = tile[z & 1];
#pragma unroll
    for (int k = 0; k < 8; k++) column[k] = column[k + 1];
    column[8] = now[at + 4 * sheet];
    float before = next[at], c = pull[at];
    t[ty + 4][tx + 4] = column[4];
    if (ty < 4) t[ty][tx + 4] = now[at - 4 * SIDE], t[ty + 20][tx + 4] = now[at + 16 * SIDE];
    if (tx < 4) t[ty + 4][tx] = now[at - 4], t[ty + 4][tx + 36] = now[at + 32];
    __syncthreads();
    float sum = w[0] * column[4];
#pragma unroll
    for (int k = 1; k <= 4; k++)
      sum += w[k] * (column[4 - k] + column[4 + k] + t[ty + 4 - k][tx + 4] + t[ty + 4 + k][tx + 4] +
                     t[ty + 4][tx + 4 - k] + t[ty + 4][tx + 4 + k]);
    next[at] = 2 * column[4] - before + c * sum;
  }
}
