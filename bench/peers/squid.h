/* One squid cell in float32, for C and CUDA: exponential steps of the gates, and Crank-Nicolson for the voltage. */
#ifdef __CUDACC__
#define INLINE __device__ __forceinline__
#else
#include <math.h>
#define INLINE static inline
#endif

typedef struct {
  float v, m, h, n;
} Cell;

/* x / (1 - exp(-x)), with its limit at 0. */
INLINE float rising(float x) { return fabsf(x) < 0.01f ? 1 + 0.5f * x : x / (1 - expf(-x)); }

INLINE float relaxed(float x, float alpha, float beta, float dt) {
  float steady = alpha / (alpha + beta);
  return steady + (x - steady) * expf(-dt * (alpha + beta));
}

INLINE Cell gated(Cell c, float dt) {
  c.m = relaxed(c.m, rising(0.1f * (c.v + 40)), 4 * expf((c.v + 65) * (-1 / 18.0f)), dt);
  c.h = relaxed(c.h, 0.07f * expf(-0.05f * (c.v + 65)), 1 / (1 + expf(-0.1f * (c.v + 35))), dt);
  c.n = relaxed(c.n, 0.1f * rising(0.1f * (c.v + 55)), 0.125f * expf(-0.0125f * (c.v + 65)), dt);
  return c;
}

INLINE Cell resting(void) {
  Cell c = {-65, 0, 0, 0};
  return gated(c, 400);
}

INLINE float driveOf(int i, int count) { return 8 + 4.0f * i / (count > 1 ? count - 1 : 1); }

INLINE Cell stepped(Cell c, float drive, float dt) {
  c = gated(c, dt);
  float na = 120 * c.m * c.m * c.m * c.h, k = 36 * (c.n * c.n) * (c.n * c.n);
  c.v += (drive - na * (c.v - 50) - k * (c.v + 77) - 0.3f * (c.v + 54.3f)) / (1 / dt + 0.5f * (na + k + 0.3f));
  return c;
}
