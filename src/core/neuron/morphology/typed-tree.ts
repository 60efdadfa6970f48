/** Builds the sections of a tree whose branches are typed into the experiment. */
import type { ValueAt } from '../../experiment/scope';
import { quote, refuse, suggest } from '../../problem';
import type { Morphology } from '../schema';
import { attaching, sectionThrough, type Section, type SectionTree } from './sections';

const TYPES = { soma: 1, axon: 2, basal: 3, apical: 4 };
/** Branches that start at one end of a parent are fanned out over this angle, in radians. It narrows at each fork. */
const FAN = { first: 1.4, narrowing: 0.7 };

type TypedTree = Extract<Morphology, { kind: 'tree' }>;

/** Lists each branch's children. The root stands under undefined. */
function childrenIn({ branches }: TypedTree, path: string): Map<string | undefined, string[]> {
  const children = new Map<string | undefined, string[]>();
  for (const [name, { parent }] of branches) {
    if (parent !== undefined && !branches.has(parent))
      refuse(`${path}.${name}.parent`, `There is no branch ${quote(parent)}. ${suggest(parent, [...branches.keys()])}`);
    const siblings = children.get(parent) ?? [];
    if (parent === undefined && siblings.length > 0)
      refuse(`${path}.${name}.parent`, `This key is required, since ${siblings[0]} is already the root.`);
    children.set(parent, siblings);
    siblings.push(name);
  }
  return children;
}

export function typedSections(tree: TypedTree, value: ValueAt, path: string): SectionTree {
  const children = childrenIn(tree, `${path}.branches`);
  const attach = attaching();
  const built = new Map<string, { section: Section; angle: number; fan: number }>();
  const order = [...(children.get(undefined) ?? [])];
  for (const name of order) {
    const branch = tree.branches.get(name);
    if (!branch) continue;
    const above = branch.parent === undefined ? undefined : built.get(branch.parent);
    const share = value(branch.at);
    const siblings = (children.get(branch.parent) ?? []).filter((other) => {
      const at = tree.branches.get(other)?.at;
      return at && value(at) === share;
    });
    const spread = siblings.length > 1 ? siblings.indexOf(name) / (siblings.length - 1) - 0.5 : 0;
    const turn = share === 1 ? 0 : share === 0 ? Math.PI : Math.PI / 2;
    const angle = above ? above.angle + turn + spread * above.fan : 0;
    const heading = branch.direction?.map(value) ?? [Math.cos(angle), Math.sin(angle), 0];
    const norm = Math.hypot(...heading) || refuse(`${path}.branches.${name}.direction`, 'A direction cannot be 0.');

    const [from, to] = above?.section.knots ?? [];
    const [x, y, z] = (['x', 'y', 'z'] as const).map((axis) =>
      above ? from[axis] + share * (to[axis] - from[axis]) : 0,
    );
    const [dx, dy, dz] = heading.map((part) => (part * value(branch.length)) / norm);
    const radius = value(branch.endDiameter ?? branch.diameter) / 2;
    const end = { x: x + dx, y: y + dy, z: z + dz, radius, id: -1, type: TYPES[branch.part] };
    const isSoma = branch.part === 'soma' && (above?.section.isSoma ?? true);
    const section = sectionThrough({ x, y, z, radius: value(branch.diameter) / 2 }, [end], isSoma);
    section.parts = branch.compartments && value(branch.compartments);
    if (above) attach(section, above.section, share * above.section.length);
    built.set(name, { section, angle: Math.atan2(dy, dx), fan: above ? above.fan * FAN.narrowing : FAN.first });
    for (const child of children.get(name) ?? []) order.push(child);
  }
  const lost = [...tree.branches.keys()].find((name) => !built.has(name));
  if (lost)
    refuse(`${path}.branches.${lost}.parent`, 'The parents of this branch never lead to a root. Break the loop.');
  const named = [...built].map(([name, { section }]) => ({ name, section }));
  return {
    sections: named.map(({ section }) => section),
    anchors: new Map(),
    wires: [],
    groups: new Map(named.map(({ name, section }) => [name, () => [section]])),
    stretches: new Map(named.map(({ name, section }) => [name, { section, from: 0, to: section.length }])),
  };
}
