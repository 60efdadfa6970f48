/** Experiments for discontinuous Galerkin. As in ./wave, the spacing and the speed are 1 unless a test says otherwise. */
import { CPU } from './engine';
import { largest } from './numbers';
import { decibels, pointSource, probesAt, relativeError, ricker, runWaves, waves } from './wave';

export const DEGREES = [1, 2, 3, 4];

export const elements = (points, more = {}) => waves(points, { method: 'dg', ...more });

/** The centre frequency of a Ricker wavelet that each degree just resolves without a warning. */
const RESOLVED = { 1: 1 / 25, 2: 1 / 10, 3: 1 / 6.25, 4: 1 / 4 };

/** The loudest echo at any probe in dB, against a grid so large that nothing comes back. Each probe has its own scale. */
export async function echo(backEnd, { points, degree, source, probes, layered, frequency = RESOLVED[degree] }) {
  const slowest = layered ? 0.7 : 1;
  const duration = Math.ceil((2.6 / frequency + Math.max(...points) + 32 / (degree + 1)) / slowest);
  const scene = (margin) => {
    const moved = (place) => place.map((x) => x + margin);
    const where = `${'xyz'[points.length - 1]} - ${margin + Math.round(0.7 * points.at(-1))}`;
    return elements(
      points.map((count) => count + 2 * margin),
      {
        degree,
        duration,
        sampleInterval: 0.25,
        boundaries: margin ? 'soft' : 'absorbing',
        medium: { regions: layered ? { floor: { shape: 'formula', where, speed: slowest, density: 2500 } } : {} },
        sources: { s: pointSource(moved(source), ricker(frequency * slowest)) },
        probes: probesAt(probes.map(moved)),
      },
    );
  };
  const [small, large] = [await runWaves(backEnd, scene(0)), await runWaves(CPU, scene(Math.ceil(duration / 2)))];
  return decibels(largest(probes.map((_, i) => relativeError(small.trace(`p${i}`), large.trace(`p${i}`)))));
}
