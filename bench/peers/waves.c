/* The textbook loop for 2D at order 2, which moves 16 B a point. README.md has the arguments. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static float curvature(const float *p, long at, int n) {
  return p[at - 1] + p[at + 1] + p[at - n] + p[at + n] - 4 * p[at];
}

static void step(int n, const float *restrict now, float *restrict next, const float *restrict pull) {
#pragma omp parallel for schedule(static)
  for (long i = 1; i < n - 1; i++)
    for (long at = i * n + 1; at < i * n + n - 1; at++)
      next[at] = 2 * now[at] - next[at] + pull[at] * curvature(now, at, n);
}

int main(int argc, char **argv) {
  int n = atoi(argv[3]), steps = atoi(argv[5]), halves = atoi(argv[7]);
  float courant = atof(argv[6]);
  size_t bytes = sizeof(float) * n * n;
  float *p[2] = {malloc(bytes), malloc(bytes)}, *pull = malloc(bytes), *mode = calloc(n, sizeof(float));
  for (int i = 1; i < n - 1; i++) mode[i] = sin(M_PI * halves * i / (n - 1));
#pragma omp parallel for schedule(static)
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) p[0][i * n + j] = p[1][i * n + j] = mode[i] * mode[j], pull[i * n + j] = courant * courant;
  /* A start from rest is even in time. */
  for (long i = 1; i < n - 1; i++)
    for (long at = i * n + 1; at < i * n + n - 1; at++) p[1][at] += pull[at] / 2 * curvature(p[0], at, n);

  double started = omp_get_wtime();
  for (int s = 0; s < steps; s++) step(n, p[s & 1], p[~s & 1], pull);
  printf("%g", omp_get_wtime() - started);
  for (int i = 8; i < argc; i++) printf(" %.9g", p[steps & 1][atol(argv[i]) * (n + 1)]);
  puts("");
}
