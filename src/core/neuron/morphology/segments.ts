/** Builds the compartments of a NeuroML cell. Each of its cables is a section, and so is each segment outside them. */
import { present } from '../../assert';
import type { Inputs } from '../../experiment/inputs';
import { Memo } from '../../memo';
import { fail, type NeuromlElement } from '../neuroml/element';
import { fromDocument, morphologyIn } from '../neuroml/import';
import type { NeuromlMorphology, NeuromlSegment } from '../neuroml/morphology';
import type { Morphology } from '../schema';
import type { CompartmentTree } from './compartments';
import { discretise } from './discretise';
import type { SectionDivision } from './division';
import { attaching, sectionThrough, sphereSection, type Section, type SectionTree } from './sections';
import { NO_LENGTH } from './skeleton';

function sectionsOf(morphology: NeuromlMorphology): SectionTree {
  const { segments } = morphology;
  const classes = morphology.classify();
  const classOf = ({ id }: NeuromlSegment) => present(classes.get(id), 'a segment');
  // The segments come after their parents, so each run is in order along its cable.
  const runs: NeuromlSegment[][] = [];
  const runOf = new Map<number, NeuromlSegment[]>();
  for (const segment of segments) {
    const { id, parent, fraction } = segment;
    const above = parent && runOf.get(parent.id);
    const continues =
      parent &&
      above?.at(-1) === parent &&
      fraction === 1 &&
      classOf(segment).share !== undefined &&
      classOf(segment).key === classOf(parent).key;
    const run = above && continues ? above : [];
    if (run.push(segment) === 1) runs.push(run);
    runOf.set(id, run);
  }

  const attach = attaching();
  const stretches: NonNullable<SectionTree['stretches']> = new Map();
  const sections: Section[] = [];
  for (const run of runs) {
    const [first] = run;
    const { type, share = 0 } = classOf(first);
    const ends = run.map(({ id, distal }) => ({ ...distal, id, type }));
    const line = sectionThrough(first.proximal, ends, false);
    if (line.length < NO_LENGTH && first.proximal.radius !== first.distal.radius)
      fail(first.element, 'has no length, so it is a sphere. Give both ends the same diameter.');
    const section = line.length < NO_LENGTH ? sphereSection(first.distal, ends[0]) : line;
    // A sphere along a branch has the distance of its place.
    if (first.parent) section.isSoma = false;
    section.parts = Math.round(share * run.reduce((sum, { length }) => sum + length, 0)) || 1;
    if (first.parent) {
      const above = present(stretches.get(first.parent.id), 'a parent');
      attach(section, above.section, above.from + first.fraction * (above.to - above.from));
    }
    run.forEach(({ id }, i) => {
      const [from, to] = section.sphere
        ? [section.length / 2, section.length / 2]
        : [line.knots[i].arc, line.knots[i + 1].arc];
      stretches.set(id, { section, from, to });
    });
    sections.push(section);
  }
  const sectionsIn = (group: NeuromlElement): Section[] => [
    ...new Set([...morphology.membersOf(group)].map((id) => present(stretches.get(id), 'a segment').section)),
  ];
  const groups = new Map([...morphology.groups].map(([name, group]) => [name, () => sectionsIn(group)]));
  return { sections, anchors: new Map(), wires: [], groups, stretches };
}

const known = new WeakMap<NeuromlMorphology, Memo<CompartmentTree>>();

/** `path` is the morphology's key in the experiment. */
export function segmentSections(
  { document, id }: Extract<Morphology, { kind: 'neuroml' }>,
  inputs: Inputs,
  path: string,
  division: SectionDivision,
): CompartmentTree {
  return fromDocument(document, `${path}.document`, inputs, (read) => {
    const morphology = morphologyIn(read, id);
    const memo = known.get(morphology) ?? new Memo<CompartmentTree>(8);
    known.set(morphology, memo);
    return memo.get(JSON.stringify(division), () => discretise(sectionsOf(morphology), division, path));
  });
}
