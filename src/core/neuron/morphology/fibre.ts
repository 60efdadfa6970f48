/**
 * Builds a myelinated fibre as a double cable, with the geometry of McIntyre, Richardson and Grill (2002), J.
 * Neurophysiol. 87:995. Between two nodes of Ranvier lie a myelin attachment (MYSA), a paranode (FLUT), six internodal
 * segments (STIN), a paranode and an attachment.
 */
import type { ValueAt } from '../../experiment/scope';
import { formatNumber } from '../../format';
import { refuse } from '../../problem';
import type { Morphology } from '../schema';
import { remembered, rowOf } from './cable';
import type { CompartmentTree } from './compartments';

const DIAMETERS = [5.7, 7.3, 8.7, 10, 11.5, 12.8, 14, 15, 16];
/** The paper's Table 1, in um, at each of those diameters. */
const BY_DIAMETER = {
  spacing: [500, 750, 1000, 1150, 1250, 1350, 1400, 1450, 1500],
  axonDiameter: [3.4, 4.6, 5.8, 6.9, 8.1, 9.2, 10.4, 11.5, 12.7],
  nodeDiameter: [1.9, 2.4, 2.8, 3.3, 3.7, 4.2, 4.7, 5, 5.5],
  paranodeLength: [35, 38, 40, 46, 50, 54, 56, 58, 60],
  lamellae: [80, 100, 110, 120, 130, 135, 140, 145, 150],
};
const NODE_LENGTH = 1;
const ATTACHMENT_LENGTH = 3;
const INTERNODE_SEGMENTS = 6;
/** The width of the periaxonal space, in um, where the myelin attaches and elsewhere. */
const GAPS = { narrow: 0.002, wide: 0.004 };
const PERIAXONAL_OHM_CM = 70;
/** One membrane of myelin has this many nS and pF for each um2. */
const MYELIN = { conductance: 0.01, capacitance: 0.001 };
/** At a node the periaxonal space opens to the medium, through this many nS. */
const OPEN = 1e9;

type Fibre = Extract<Morphology, { kind: 'myelinated' }>;
type FibreSizes = Record<keyof typeof BY_DIAMETER | 'diameter' | 'nodes' | 'subdivide', number>;

function sizesOf(fibre: Fibre, value: ValueAt): FibreSizes {
  const diameter = value(fibre.diameter);
  const above = Math.max(
    DIAMETERS.findIndex((known) => known >= diameter),
    1,
  );
  const share = (diameter - DIAMETERS[above - 1]) / (DIAMETERS[above] - DIAMETERS[above - 1]);
  const sizeOf = (key: keyof typeof BY_DIAMETER): number => {
    const given = fibre[key];
    if (given) return value(given);
    if (share < 0 || share > 1)
      refuse(
        fibre.diameter.path,
        `The published sizes reach from 5.7 to 16 um. For ${formatNumber(diameter)} um, give "${key}" as well.`,
      );
    return BY_DIAMETER[key][above - 1] * (1 - share) + BY_DIAMETER[key][above] * share;
  };
  return {
    diameter,
    nodes: value(fibre.nodes),
    subdivide: fibre.subdivide ? value(fibre.subdivide) : 1,
    spacing: sizeOf('spacing'),
    axonDiameter: sizeOf('axonDiameter'),
    nodeDiameter: sizeOf('nodeDiameter'),
    paranodeLength: sizeOf('paranodeLength'),
    lamellae: sizeOf('lamellae'),
  };
}

const internodeOf = ({ spacing, paranodeLength }: FibreSizes): number =>
  spacing - NODE_LENGTH - 2 * (ATTACHMENT_LENGTH + paranodeLength);

function build(sizes: FibreSizes): CompartmentTree {
  const { nodes, subdivide, axonDiameter, nodeDiameter, paranodeLength, lamellae } = sizes;
  const cut = (group: string, length: number, diameter: number, gap: number, count = subdivide) =>
    Array.from({ length: count }, () => ({ group, length: length / count, diameter, gap }));
  const node = cut('node', NODE_LENGTH, nodeDiameter, GAPS.narrow, 1);
  const ends = [
    ...cut('mysa', ATTACHMENT_LENGTH, nodeDiameter, GAPS.narrow),
    ...cut('flut', paranodeLength, axonDiameter, GAPS.wide),
  ];
  const middle = cut('stin', internodeOf(sizes), axonDiameter, GAPS.wide, INTERNODE_SEGMENTS * subdivide);
  const period = [...node, ...ends, ...middle, ...ends.toReversed()];
  const parts = [...Array.from({ length: nodes - 1 }, () => period).flat(), ...node];
  const each = (value: (part: (typeof parts)[number], i: number) => number) => Float64Array.from(parts, value);

  let reached = -NODE_LENGTH / 2;
  const row = rowOf(
    each(({ length }) => (reached += length) - length / 2),
    each(({ length }) => length),
    each(({ diameter }) => diameter),
  );
  const myelinArea = each(({ length }) => (Math.PI * sizes.diameter * length) / (2 * lamellae));
  // 1 ohm·cm over 1 um is 1e4 ohm.
  const halves = each(
    ({ length, diameter, gap }) => (1e4 * PERIAXONAL_OHM_CM * length) / (2 * Math.PI * gap * (diameter + gap)),
  );
  const groups = ['node', 'mysa', 'flut', 'stin'].map(
    (name) => [name, () => new Set(parts.flatMap(({ group }, i) => (group === name ? i : [])))] as const,
  );
  row.cones.forEach((_, at) => {
    if (at % 4 === 3 && parts[at >> 3].group !== 'node') row.cones[at] = sizes.diameter / 2;
  });
  return {
    ...row,
    groups: new Map(groups),
    sheath: {
      conductance: each(({ group }, i) => (group === 'node' ? OPEN : MYELIN.conductance * myelinArea[i])),
      capacitance: each(({ group }, i) => (group === 'node' ? 0 : MYELIN.capacitance * myelinArea[i])),
      axial: each((_, i) => (i > 0 ? 1e9 / (halves[i] + halves[i - 1]) : 0)),
    },
    at: (share) => period.length * Math.round(share * (nodes - 1)),
    ofNode: (id) => (id < nodes ? period.length * id : undefined),
    coneNode: each((_, i) => Math.round(i / period.length)),
  };
}

export function fibreOf(fibre: Fibre, value: ValueAt): CompartmentTree {
  const sizes = sizesOf(fibre, value);
  if (internodeOf(sizes) <= 0)
    refuse(
      (fibre.spacing ?? fibre.paranodeLength ?? fibre.diameter).path,
      'The paranodes leave no room between the nodes.',
    );
  return remembered(JSON.stringify(sizes), () => build(sizes));
}
