/* The plain loop that a user would write: 2D, order 2, variable speed. Prints point-steps a second. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static void step(int n, const float *restrict now, float *restrict next, const float *restrict courant) {
#pragma omp parallel for schedule(static)
  for (int i = 1; i < n - 1; i++)
    for (long at = (long)i * n + 1; at < (long)i * n + n - 1; at++)
      next[at] = 2 * now[at] - next[at] +
                 courant[at] * (now[at - 1] + now[at + 1] + now[at - n] + now[at + n] - 4 * now[at]);
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  int n = atoi(argv[1]);
  double seconds = atof(argv[2]);
  size_t bytes = sizeof(float) * n * n;
  float *pressure[2] = {malloc(bytes), malloc(bytes)}, *courant = malloc(bytes);
#pragma omp parallel for schedule(static)
  for (int i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      int inside = i > 0 && j > 0 && i < n - 1 && j < n - 1;
      pressure[0][i * (long)n + j] = pressure[1][i * (long)n + j] = inside ? sinf(i / 3.0f) + powf(j / (float)n, 2) : 0;
      courant[i * (long)n + j] = 0.3f + 0.1f * sinf(i / 40.0f);
    }
  long steps = 0;
  for (; steps < 4; steps++) step(n, pressure[steps & 1], pressure[~steps & 1], courant);
  double started = omp_get_wtime();
  for (; omp_get_wtime() - started < seconds; steps++) step(n, pressure[steps & 1], pressure[~steps & 1], courant);
  printf("%g\n", (double)n * n * (steps - 4) / (omp_get_wtime() - started));
  return !isfinite(pressure[0][n * (long)n / 2 + n / 2]);
}
