/** How far the focus of a bowl outweighs the wave from its rim. */
import type { Quantity } from '../../schema/fields';
import { between, distanceBetween, dot, minus, type Vector } from '../math/vectors';
import type { Geometry } from '../medium/geometry';
import type { WaveScope } from '../schema/experiment';
import { signalOf } from '../sources/signals';
import type { MediumExtremes } from './extremes';

function distanceToSegment(place: Vector, [from, to = from]: Vector[]): number {
  const way = minus(to, from);
  const share = dot(minus(place, from), way) / (dot(way, way) || 1);
  return distanceBetween(place, between(from, to, Math.min(Math.max(share, 0), 1)));
}

/** The share of a wave's amplitude that passes along a line, without echoes, and with the highest loss wherever there is any. */
function transmissionOf(geometry: Geometry, from: Vector, to: Vector, { damping }: MediumExtremes): number {
  const length = distanceBetween(from, to) * geometry.medium.grid.spacing;
  const spans = geometry.spans(from, to);
  const impedances = spans.map(({ material }) => material.density * material.speed);
  return spans.reduce((share, { from: start, to: end, material: { speed, compliances } }, i) => {
    const ratio = impedances[i] / impedances[Math.max(i - 1, 0)];
    const lossyTime = compliances.slice(1).some(Boolean) ? ((end - start) * length) / speed : 0;
    return ((share * 2 * Math.sqrt(ratio)) / (1 + ratio)) * Math.exp(-damping[1] * lossyTime);
  }, 1);
}

/**
 * The pressure at the focus of a tone from a 3D bowl, over that on its surface: the wavenumber times its depth (O'Neil
 * 1949), less what flat layers take. It is 0 for any other source, and if the focus is not recorded or may vary.
 */
export function focalGainOf(scope: WaveScope, name: string, geometry: Geometry, extremes: MediumExtremes): number {
  const { sources, probes, fields } = scope.settings;
  const { spacing, axes } = geometry.medium.grid;
  const source = sources.get(name);
  if (source?.kind !== 'bowl' || source.signal.kind !== 'sine' || axes.length < 3) return 0;
  if (scope.distinct('sources', 'medium', 'probes').length > 1 || scope.experiment.changes.length > 0) return 0;
  const placeOf = (position: readonly Quantity[]): Vector => position.map((x) => scope.shared(x) / spacing);
  const bottom = placeOf(source.position);
  const focus = placeOf(source.focus);
  const { frequency } = signalOf(scope, 0, source.signal);
  const wavenumber = (2 * Math.PI * frequency * spacing) / geometry.materialAt(bottom).speed;
  const segments = [...probes.values()].flatMap((probe) =>
    probe.kind === 'line' ? [[probe.from, probe.to]] : probe.kind === 'point' ? [[probe.position]] : [],
  );
  const isRecorded =
    (fields.size > 0 && focus.every((x, axis) => x >= 0 && x <= axes[axis].nodes - 1)) ||
    segments.some((ends) => wavenumber * distanceToSegment(focus, ends.map(placeOf)) < 1);
  if (!isRecorded) return 0;
  const radius = distanceBetween(bottom, focus);
  const depth = radius - Math.sqrt(Math.max(radius ** 2 - (scope.shared(source.diameter) / spacing / 2) ** 2, 0));
  return wavenumber * depth * transmissionOf(geometry, bottom, focus, extremes);
}
