/**
 * The roofline cost of a step, at one pass a stage. It leaves out sources, probes and the reads of neighbours' values.
 */
import { VALUE_BYTES } from '../../../core/experiment/experiment';
import type { RooflineCost } from '../../../core/profile/record';
import { cellCount } from '../../../core/wave/grid/grid';
import { sharesMedium, type WavePlan } from '../../../core/wave/plan';
import { flopsOf } from '../../compiler/flops';
import { Graph, type Node } from '../../compiler/graph';
import { galerkinLibrary, ratesOf } from './equations';
import { layoutOf } from './layout';

export function dgRooflineCost(plan: WavePlan): RooflineCost {
  const { grid, scheme, precision, members } = plan;
  const { degree, stages, nodes, values, maps } = layoutOf(plan, 'gpu');
  const dimensions = grid.axes.length;
  const cells = cellCount(grid);
  // This is the mean count of PMLs that an element lies in.
  const layers = grid.axes.reduce((sum, axis) => sum + (axis.before + axis.after) / axis.cells, 0);
  const unknowns = values.components + layers * nodes;
  // A stage reads the last stage's values and those of the step's start, which are the same for the first stage, and
  // writes its own.
  const moved = members.length * ((3 * stages - 1) * unknowns + 2 * maps.components);
  const looked = (sharesMedium(plan) ? 1 : members.length) * stages * (3 + 2 * scheme.relaxations + 2 * layers);

  const graph = new Graph(galerkinLibrary('wgsl', precision));
  const given = (name: string, node?: number): Node => graph.input([name, node].join(), 'float');
  const cost = (equation: string): number => flopsOf([graph.callByName(equation, given)]);
  const line = flopsOf(Object.values(ratesOf(graph, degree, given)).flat());
  const relaxing = scheme.relaxations * (cost('relaxedRate') + cost('memoryRate'));
  const ofNode = (dimensions * line) / (degree + 1) + dimensions - 1 + 2 * layers * cost('stretchedRate') + relaxing;
  const mapping = Number(scheme.peak) * cost('nextPeak') + Number(scheme.rms) * cost('nextMeanSquare');
  return {
    bytes: VALUE_BYTES[precision] * cells * (moved + looked),
    flops: members.length * cells * (stages * (nodes * ofNode + unknowns * cost('advanced')) + nodes * mapping),
  };
}
