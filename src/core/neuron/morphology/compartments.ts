import type { Problem } from '../../problem';
import type { Frustum, Half } from './frusta';

export interface Sheath {
  /** The myelin's conductance in nS and its capacitance in pF, around each compartment. */
  conductance: Float64Array;
  capacitance: Float64Array;
  /** The conductance of the periaxonal space to each compartment's parent, in nS. */
  axial: Float64Array;
}

/** A cell divided into compartments, with lengths in um. The first is the root, and each comes after its parent. */
export interface CompartmentTree {
  count: number;
  /** Each compartment's parent, or -1 for the root. */
  parent: Int32Array;
  /** The membrane area. It is 0 in a node that only joins branches. */
  area: Float64Array;
  /**
   * The axial resistance at a resistivity of 1, ∫ dx / (pi r²), from a compartment's middle to where it meets its
   * parent.
   */
  ownResistance: Float64Array;
  /** The same resistance from there on to the parent's middle. The two add up to 0 only in the root. */
  parentResistance: Float64Array;
  /** This is 1 where `parentResistance` runs through the parent's near half, and 0 where through its far half. */
  atParentStart: Uint8Array;
  /** The SWC type: 1 soma, 2 axon, 3 basal, 4 apical. A cable is an axon. */
  type: Int32Array;
  /** The path distance of a compartment's middle from the soma, or from a cable's start. */
  distance: Float64Array;
  /** How far a compartment's ends lie from `distance`. It is 0 in the soma, which is all at distance 0. */
  halfLength: Float64Array;
  /** The mean diameter. */
  diameter: Float64Array;
  /** The x, y and z of each compartment's start, then of its middle, and then of its end. */
  points: Float64Array;
  /** The compartments of each named group: a typed branch, a NeuroML segment group, or a part of a fibre. */
  groups: Map<string, () => Set<number>>;
  /** Only a myelinated fibre has a second cable, between its axon and its myelin. */
  sheath?: Sheath;
  /** Gives the frusta of a compartment's near half (0) or its far half (1). */
  frustaOf(compartment: number, half: Half): Frustum[];
  /** The compartment where an electrode is by default: the middle of the soma, or a cable's first. It has an area. */
  soma: number;
  /**
   * Finds the compartment with an area at a share of the trunk, which is a cable, the longest axon or the longest path.
   */
  at(share: number): number;
  /** Finds the compartment with an area at an SWC point or a node of Ranvier. */
  ofNode(id: number): number | undefined;
  /** Finds the compartment at a share of a NeuroML segment, by its id, or of a branch, by its name. */
  along(name: number | string, share: number): number | undefined;
  /** The names that `along` knows. */
  branches?: string[];
  /** The truncated cones that a view draws: x, y, z and radius of each end. A cone of no length is a sphere. */
  cones: Float32Array;
  coneCompartment: Int32Array;
  /** The id of the SWC point at each cone's far end, or -1 in a cable. */
  coneNode: Float64Array;
  warnings: Problem[];
}

export const POINT_VALUES = 9;

const orders = new WeakMap<Int32Array, Int32Array>();

/** Lists the compartments depth first, so that each unbranched run stands together. */
export function depthFirst({ parent }: CompartmentTree): Int32Array {
  const known = orders.get(parent);
  if (known) return known;
  const children = Array.from(parent, (): number[] => []);
  for (let k = parent.length - 1; k > 0; k--) children[parent[k]].push(k);
  const order = new Int32Array(parent.length);
  const waiting = [0];
  for (let i = 0; i < order.length; i++) {
    order[i] = waiting.pop() ?? 0;
    for (const child of children[order[i]]) waiting.push(child);
  }
  orders.set(parent, order);
  return order;
}
