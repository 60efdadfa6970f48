/**
 * Sums over the long stencils of a varying density. Each link is a conductance times a difference, so a box or a tile of
 * one density computes its conductances once. The links are added one after another: a GPU fuses each into the sum, and
 * V8 orders a tree of sums breadth first, and would spill most of its terms from the registers.
 */
import { range } from '../../../core/range';
import type { Node } from '../../compiler/graph';
import type { Equations, Neighbours } from './equations';

/** The offsets of a link's two ends. Its flux counts the pressure at the second less that at the first. */
type Link = [number, number];

function addLinks(equations: Equations, near: Neighbours, links: Link[], start?: Node): Node {
  const { graph } = equations;
  const fluxOf = ([from, to]: Link): Node => {
    const conductance = equations.conductance(near, Math.min(from, to), Math.max(from, to));
    return graph.call('mul', graph.call('flux', near.pressure(from), near.pressure(to)), conductance);
  };
  const addTo = (sum: Node, link: Link): Node => graph.call('add', sum, fluxOf(link));
  return start ? links.reduce(addTo, start) : links.slice(1).reduce(addTo, fluxOf(links[0]));
}

/** Adds the second difference along one axis to that along the axes before it. */
export function addLaplacian(equations: Equations, near: Neighbours, radius: number, before?: Node): Node {
  const links = range(radius, 1).flatMap((reach): Link[] => [
    [0, reach],
    [0, -reach],
  ]);
  return addLinks(equations, near, links, before);
}

/** The fluxes through a node's lower and upper face. The links that pass over the node cross both. */
export function faceFluxes(equations: Equations, near: Neighbours, radius: number): [Node, Node] {
  const passing = range(radius - 1, 2).flatMap((reach) => range(reach - 1, 1).map((to): Link => [to - reach, to]));
  const shared = addLinks(equations, near, passing);
  const ending = range(radius, 1).map((reach): Link => [-reach, 0]);
  const starting = range(radius, 1).map((reach): Link => [0, reach]);
  return [addLinks(equations, near, ending, shared), addLinks(equations, near, starting, shared)];
}
