/** Finds the compartments on which an input's synapses lie. */
import { present } from '../../assert';
import { quote, refuse, suggest } from '../../problem';
import { populationOf } from '../cells';
import { compartmentsOf, siteOf } from '../morphology';
import { depthFirst, type CompartmentTree } from '../morphology/compartments';
import { wiringOf } from '../network/wiring';
import { coverOf, extentOf } from '../regions';
import type { NeuronScope } from '../schema';
import { isProjection, type SynapticInput } from '../synaptic-inputs';

/** Steps of this share of a length spread evenly over it, however few of them are taken. */
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** Spreads sites by length over the compartments that `includes` accepts. */
function spread(
  tree: CompartmentTree,
  count: number,
  includes: (compartment: number) => boolean,
): Int32Array | undefined {
  const members = depthFirst(tree).filter((k) => tree.area[k] > 0 && includes(k));
  if (members.length === 0) return undefined;
  let total = 0;
  const ends = Float64Array.from(members, (k) => (total += tree.area[k] / tree.diameter[k]));
  const wanted = Array.from({ length: count }, (_, site) => ({ site, at: total * ((0.5 + site * GOLDEN) % 1) }));
  const sites = new Int32Array(count);
  let member = 0;
  for (const { site, at } of wanted.sort((a, b) => a.at - b.at)) {
    while (ends[member] < at) member++;
    sites[site] = members[member];
  }
  return sites;
}

/** Gives the compartment of each place in a list of segments and shares, as a NeuroML network has them. */
export function placesOn(scope: NeuronScope, population: string, places: Float64Array, path: string): Int32Array {
  const tree = compartmentsOf(scope, population);
  return new Int32Array(places.length / 2).map((_, i) => {
    const [segment, share] = places.subarray(2 * i, 2 * i + 2);
    if (!tree) return 0;
    return (
      tree.along(segment, share) ??
      refuse(path, `A connection names the segment ${segment}, which ${population} does not have.`)
    );
  });
}

/** Gives the compartment of each connection, where the projection's file places them one by one. */
export function listedSites(scope: NeuronScope, { keys, name, path, target }: SynapticInput): Int32Array | undefined {
  const isPlaced = [keys.at, keys.node, keys.branch, keys.sites].some((given) => given !== undefined);
  if (!isProjection(keys) || keys.connect.kind !== 'edges' || isPlaced) return undefined;
  const { targetPlaces } = wiringOf(scope, name);
  return targetPlaces && placesOn(scope, target, targetPlaces, `${path}.connect.file`);
}

/** Gives the compartment of each of an input's sites at a point. Several sites may share one. */
export function sitesOf(scope: NeuronScope, input: SynapticInput, point = 0): Int32Array {
  const { keys, target, path } = input;
  const { sites } = keys;
  const listed = listedSites(scope, input);
  if (listed?.length) return Int32Array.from(new Set(listed));
  if (!sites) return Int32Array.of(siteOf(scope, target, { ...keys, path }, point));
  if (keys.at ?? keys.node ?? keys.branch) refuse(`${path}.sites`, 'Give one place, or "sites", but not both.');
  if (!sites.nodes === !sites.count || (sites.nodes && sites.region))
    refuse(`${path}.sites`, 'Give either "nodes", or "count" with its "region".');
  if (sites.nodes) return Int32Array.from(sites.nodes, (node) => siteOf(scope, target, { node }, point));
  const count = scope.shared(present(sites.count, 'a count'));
  const { regions } = populationOf(scope, target).cell;
  const region =
    sites.region === undefined
      ? undefined
      : (regions.get(sites.region) ??
        refuse(
          `${path}.sites.region`,
          `${target} has no region ${quote(sites.region)}. ${suggest(sites.region, [...regions.keys()])}`,
        ));
  const tree = compartmentsOf(scope, target, point);
  if (!tree) return new Int32Array(count);
  const extent = region && extentOf(region, scope.at(point));
  return (
    spread(tree, count, (k) => !extent || coverOf(extent, tree, k) !== 'none') ??
    refuse(`${path}.sites.region`, 'No compartment lies in this region.')
  );
}

/** Lists the keys on which an input's sites depend. */
export function sitePaths({ keys, path, target }: SynapticInput): string[] {
  const cell = `populations.${target}.cell`;
  const name = keys.sites?.region;
  const region = name === undefined ? [] : ['from', 'to'].map((edge) => `${cell}.regions.${name}.${edge}`);
  return keys.sites ? [`${cell}.morphology`, ...region] : [`${path}.at`, `${path}.node`];
}

/** Gives the sites at each point, or once if they are the same at all. */
export const sitesByPoint = (scope: NeuronScope, input: SynapticInput): Int32Array[] =>
  scope.keyOf(...sitePaths(input))(0) === ''
    ? [sitesOf(scope, input)]
    : Array.from(scope.points, (_, point) => sitesOf(scope, input, point));

/** Gives each connection of a projection its compartment. A cell's connections take the sites in turn. */
export function connectionSites(
  scope: NeuronScope,
  input: SynapticInput,
  targets: Uint32Array,
  sites: Int32Array,
): Int32Array {
  const listed = listedSites(scope, input);
  if (listed) return listed;
  const taken = new Uint32Array(scope.shared(populationOf(scope, input.target).size));
  return Int32Array.from(targets, (cell) => sites[taken[cell]++ % sites.length]);
}
