import { useState } from 'react';
import { formatNumber, formatQuantity, prettyUnit } from '../../../../core/format';
import type { Picture, WaveView } from '../../../../core/wave/live';
import { AXES } from '../../../../core/schema/fields';
import type { Vector } from '../../../../core/wave/math/vectors';
import { SOLIDS } from '../../../../core/wave/medium/strata';
import { useDocument } from '../../../state/document';
import { unitFor } from '../../../ui/numbers';
import { gridSamples, nearest, timeAxis, timeSamples } from '../chart/axes';
import { useScene, type Scene } from '../scene/scene';
import { useDisplay, useShownFrame, type Tool } from '../display/state';

const SYMBOLS = { pressure: 'p', peak: 'peak', rms: 'RMS' };

const HINTS: Record<Tool, string> = {
  move: 'Drag a source, probe or region',
  wall: 'Drag to draw a wall · Esc to stop',
  box: 'Drag from corner to corner',
  disc: 'Drag outward from the middle',
  source: 'Click to place a source',
  probe: 'Click to place a probe, or drag for a line of them',
};

/** The drawn value that is nearest to a position, and the grid node that it belongs to. */
function sampleAt(scene: Scene, picture: Picture, place: Vector): { node: number[]; value: number } {
  const indices = place.map((value, axis) => nearest(gridSamples(scene, picture, axis), value));
  return {
    node: indices.map((index, axis) => picture.first[axis] + index * picture.stride[axis]),
    value: picture.values[indices.reduce((at, index, axis) => at * picture.count[axis] + index, 0)],
  };
}

function describe(scene: Scene, view: WaveView, place: Vector, time: number | undefined): string[] {
  const { spacing } = scene.grid;
  const times = timeSamples(timeAxis(0, 1), view.time);
  const row = time !== undefined && times ? nearest(times, time) : undefined;
  const off = (picture: Picture, axis: number): number => Math.abs(picture.first[axis] * spacing - place[axis]);
  let picture = view.pictures
    .slice(0, 3)
    .reduce((best, next, axis, all) => (off(next, axis) < off(best, all.indexOf(best)) ? next : best));
  if (row !== undefined && view.history) {
    const { count, stride, values } = view.history;
    picture = { first: [0], stride: [stride], count: [count], values: values.subarray(row * count) };
  }
  const { node, value } = sampleAt(scene, picture, place);
  const { speed, density, attenuation, solid } = scene.medium.at(node);
  const { unit, factor } = unitFor(scene.longest, 'm');
  return [
    ...node.map((index, axis) => `${AXES[axis]} ${formatNumber((index * spacing) / factor, 6)} ${prettyUnit(unit)}`),
    ...(row === undefined ? [] : [`t ${formatQuantity(view.time[row], 's', 4)}`]),
    `${SYMBOLS[row === undefined ? view.field : 'pressure']} ${formatQuantity(Math.abs(value) < 1e-15 ? 0 : value, 'Pa', 4)}`,
    ...(solid
      ? [solid === SOLIDS.rigid ? 'rigid solid' : 'soft solid']
      : [`${formatNumber(speed, 4)} m/s`, `${formatNumber(density, 4)} kg/m³`]),
    ...(!solid && attenuation > 0 ? [`${formatNumber(attenuation)} dB/cm`] : []),
  ];
}

function Values({ place, time }: { place: Vector; time?: number }) {
  const scene = useScene();
  const view = useShownFrame((state) => state.view);
  return (
    <output aria-label="Readout" aria-live="off">
      {view && describe(scene, view, place, time).join('  ·  ')}
    </output>
  );
}

/** The line under the view. It shows the first warning, and the values under the cursor or else a hint for the tool. */
export function Readout({ orbits }: { orbits: boolean }) {
  const { hover, tool, dragging } = useDisplay();
  const latest = useDocument(({ single }) => single.warnings.at(0));
  // A warning that came or went during a drag would move the view under the pointer.
  const [warning, setWarning] = useState(latest);
  if (!dragging && warning !== latest) setWarning(latest);
  const stride = useShownFrame(({ view }) =>
    Math.max(...(view?.pictures.slice(0, 3).flatMap((picture) => picture.stride) ?? [1])),
  );
  const hint =
    HINTS[tool] +
    (tool === 'move' ? `${orbits ? ' · drag elsewhere to orbit' : ''} · scroll to zoom` : '') +
    (stride > 1 ? ` · one point in ${stride} is shown along an axis, so short waves may alias` : '');
  return (
    <div className="readout-line">
      {warning && (
        <p className="remark warning" role="status">
          {warning.path}: {warning.message}
        </p>
      )}
      {hover ? <Values {...hover} /> : <span className="muted">{hint}</span>}
    </div>
  );
}
