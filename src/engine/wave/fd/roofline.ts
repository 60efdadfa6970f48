/** The roofline cost of a step. It leaves out sources, probes and the mirroring of sides. */
import { VALUE_BYTES } from '../../../core/experiment/experiment';
import { Memo } from '../../../core/memo';
import type { RooflineCost } from '../../../core/profile/record';
import { cellCount } from '../../../core/wave/grid/grid';
import type { WavePlan } from '../../../core/wave/plan';
import { fieldsOf } from '../../../core/wave/scheme/fields';
import { flopsOf } from '../../compiler/flops';
import type { Node } from '../../compiler/graph';
import type { Backend } from '../../solver';
import { tilingOf } from './cpu/tiling';
import { Equations, type Neighbours } from './equations';
import { hasHomogeneousRegions } from './gpu/homogeneous';
import { lineTilingOf } from './gpu/line-tiling';
import { isSorted } from './gpu/sorted';
import { isTiled, PASS_STEPS } from './gpu/tiled';
import { LAYER_STATE, layoutOf } from './layout';

/** A step that moves no more bytes than this fits the last-level cache of almost any CPU. */
const CACHED_BYTES = 2 ** 23;

/** The floating-point operations of a cell that lies in the PMLs of so many axes. */
function cellFlops({ grid, scheme, precision }: WavePlan, layers: number): number {
  const equations = new Equations('wgsl', precision, scheme, true);
  const { graph } = equations;
  const given = (name: string): Node => graph.input(name, 'float');
  const along = grid.axes.map((_, axis): Neighbours => {
    const near = (name: string) => (offset: number) => given(offset === 0 ? name : `${name} ${axis} ${offset}`);
    return { pressure: near('pressure'), density: near('density') };
  });
  const absorbed = along
    .slice(0, layers)
    .map((near, axis) => equations.absorb(near, (name) => given(`${name} ${axis}`)));
  const state = equations.finish(
    given,
    graph.sum(along.slice(layers).map((near) => equations.laplacian(near))),
    layers > 0 ? graph.sum(absorbed.map(({ change }) => change)) : undefined,
  );
  return flopsOf([state, ...absorbed.map((layer) => layer.state)].flatMap((nodes) => Object.values(nodes)));
}

/** The values that a step moves for a cell in a sorted tile of lossless fluid: its pressure, its rate and any maps. */
function leastMoved({ scheme, grid, window: [from, to], steps }: WavePlan): number {
  const share = Math.min(Math.max((to - from) / steps, 0), 1);
  return 2 * (2 + share * fieldsOf(scheme, grid.axes.length, 'map').length);
}

const counted = new Memo<number[]>(32);

export function fdRooflineCost(plan: WavePlan, backend: Backend): RooflineCost {
  const { grid, scheme, precision } = plan;
  const word = VALUE_BYTES[precision];
  const members = plan.members.length;
  const cells = members * cellCount(grid);
  // A cell counts once for each layer that it lies in.
  const layered = grid.axes.reduce((sum, axis) => sum + (cells * (axis.before + axis.after)) / axis.cells, 0);
  const layout = layoutOf(grid, scheme);
  const homogeneous = backend.kind === 'gpu' && hasHomogeneousRegions(plan);
  const written = fieldsOf(scheme, grid.axes.length, 'field', 'state', 'map').length;
  const read = written + fieldsOf(scheme, grid.axes.length, 'medium', 'links').length - Number(homogeneous);
  const moved = homogeneous && isSorted(plan, layout, members) ? leastMoved(plan) : read + written;
  const bytes = word * (cells * moved + layered * 2 * LAYER_STATE.length);
  const [open, absorbing] = counted.get(JSON.stringify([scheme, grid.axes.length]), () =>
    [0, 1].map((layers) => cellFlops(plan, layers)),
  );
  const flops = cells * open + layered * (absorbing - open);

  if (backend.kind === 'gpu') {
    if (lineTilingOf(layout, members, backend.software)) return { bytes: 0, residentBytes: bytes, flops };
    return isTiled(layout, members, backend.software) ? { bytes, flops, reuse: PASS_STEPS } : { bytes, flops };
  }
  const { depth } = tilingOf(layout, word, members, backend.threads);
  return { bytes, flops, reuse: bytes > CACHED_BYTES ? depth : Infinity, double: precision === 'f64' };
}
