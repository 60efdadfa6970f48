import { readInput } from '../../experiment/inputs';
import type { Scope } from '../../experiment/scope';
import { readSwc } from '../../files/swc';
import type { Problem } from '../../problem';
import type { Morphology } from '../schema';
import { cableOf } from './cable';
import type { Frustum, Half } from './frusta';
import { reconstruct } from './reconstruction';

/** A cell cut into compartments, in um. The first is the root, and each comes after its parent. */
export interface Compartments {
  count: number;
  /** -1 for the root. */
  parent: Int32Array;
  /** Membrane area. It is 0 in a node that only joins branches. */
  area: Float64Array;
  /** The integral of dx / (pi r²) from a compartment's middle to where it meets its parent. */
  ownReach: Float64Array;
  /** The same from there on to the parent's middle. The two never add up to 0, but in the root. */
  parentReach: Float64Array;
  /** 1 where `parentReach` runs through the parent's near half, and 0 where through its far half. */
  atParentStart: Uint8Array;
  /** The SWC type: 1 soma, 2 axon, 3 basal, 4 apical. A cable is an axon. */
  type: Int32Array;
  /** Of its middle, along the cell from the soma or from a cable's start. */
  distance: Float64Array;
  /** How far its ends lie from `distance`. It is 0 in the soma, which is all at distance 0. */
  halfLength: Float64Array;
  /** The frusta of a compartment's near half (0) or its far half (1). */
  frustaOf(compartment: number, half: Half): Frustum[];
  /** Where an electrode is by default: the middle of the soma, or a cable's first compartment. It has an area. */
  soma: number;
  /** The compartment, with an area, at a share of the trunk: a cable, or the longest axon or else longest path. */
  at(share: number): number;
  /** The compartment, with an area, that holds an SWC point. */
  ofNode(id: number): number | undefined;
  /** Frusta to draw: x, y, z and radius of each end. One of no length is a sphere. */
  pieces: Float32Array;
  pieceCompartment: Int32Array;
  /** The id of the SWC point at each piece's far end; -1 in a cable. */
  pieceNode: Float64Array;
  warnings: Problem[];
}

/** The shape at one of the scope's points. `path` is that of the `morphology` key. */
export function compartmentsOf(scope: Scope, morphology: Morphology, path: string, point = 0): Compartments {
  const value = scope.at(point);
  if (morphology.kind === 'cable') {
    return cableOf(value(morphology.length), value(morphology.diameter), value(morphology.compartments));
  }
  const [unit, minRadius] = [morphology.unit, morphology.minRadius].map((quantity) => quantity && value(quantity));
  const maxLength = value(morphology.maxLength);
  const read = <T>(manner: string, parse: (bytes: Uint8Array) => T): T =>
    readInput(scope.experiment.inputs, morphology.file, `${path}.file`, manner, parse);
  const columns = JSON.stringify(morphology.columns);
  const swc = read(`swc ${columns}`, (bytes) => readSwc(bytes, morphology.columns));
  return read(['compartments', columns, path, unit, minRadius, maxLength].join(), () =>
    reconstruct(swc, { unit, minRadius, maxLength }, path),
  );
}
