import { loadExperiment } from '../src/core/models';
import type { JsonObject } from '../src/core/schema/fields';
import type { Connection } from '../src/engine/schedule/devices/connection';

/** Point-steps a second of the engine's time loop, counting the points of absorbing layers. */
export async function waveRate({ api }: Connection, experiment: JsonObject, seconds: number): Promise<number> {
  const [{ points, resources }] = loadExperiment(JSON.stringify(experiment)).launchGroups;
  return points.length * resources.nodes * (await api.measure(experiment, seconds)).stepsPerSecond;
}

/** The same waves in a medium whose density varies too. */
export const withDensity = (experiment: JsonObject): JsonObject => ({
  ...experiment,
  medium: { ...(experiment.medium as JsonObject), density: '1000 + 200*cos(x/25)' },
});

/** The same waves in water with a ball of something faster. */
export function withRegions(experiment: JsonObject, points: number[]): JsonObject {
  const ball = { shape: 'sphere', center: points.map((count) => count / 2), radius: points[0] / 4, speed: 1900 };
  return { ...experiment, medium: { speed: 1500, regions: { ball } } };
}

/** A pulse and a probe, so that each step does all that it does in a real run. */
export function withShot(experiment: JsonObject, points: number[]): JsonObject {
  const place = (share: number): number[] => points.map((count) => share * count + 0.3);
  return {
    ...experiment,
    sources: { shot: { kind: 'point', position: place(0.4), signal: { kind: 'sine', frequency: 50 } } },
    probes: { mic: { position: place(0.6) } },
  };
}
