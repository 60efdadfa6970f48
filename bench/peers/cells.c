/* Squid cells in blocks that stay in cache, with a loop that the compiler vectorises. README.md has the arguments. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "squid.h"

#define BLOCK 256

int main(int argc, char **argv) {
  int count = atoi(argv[2]), steps = atoi(argv[3]);
  float dt = atof(argv[4]), *last = malloc(sizeof(float) * count);
  double started = omp_get_wtime();
#pragma omp parallel for schedule(dynamic)
  for (int first = 0; first < count; first += BLOCK) {
    int size = count - first < BLOCK ? count - first : BLOCK;
    float v[BLOCK], m[BLOCK], h[BLOCK], n[BLOCK], drive[BLOCK];
    Cell rest = resting();
    for (int i = 0; i < size; i++)
      v[i] = rest.v, m[i] = rest.m, h[i] = rest.h, n[i] = rest.n, drive[i] = driveOf(first + i, count);
    for (int step = 0; step < steps; step++)
      for (int i = 0; i < size; i++) {
        Cell c = stepped((Cell){v[i], m[i], h[i], n[i]}, drive[i], dt);
        v[i] = c.v, m[i] = c.m, h[i] = c.h, n[i] = c.n;
      }
    for (int i = 0; i < size; i++) last[first + i] = v[i];
  }
  printf("%g", omp_get_wtime() - started);
  for (int i = 5; i < argc; i++) printf(" %.9g", last[atoi(argv[i])]);
  puts("");
}
