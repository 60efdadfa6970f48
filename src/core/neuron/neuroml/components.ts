import { quote, suggest } from '../../problem';
import { atMostOne, fail, isSameElement, optional, required, type NeuromlElement } from './element';

/** Several files may each hold the same definition. */
const theDefinition = (found: NeuromlElement[]): NeuromlElement | undefined =>
  atMostOne(found.filter((each, i) => i === 0 || !isSameElement(each, found[0])));

/** The top-level elements of a file and its includes. It keeps track of those that the cell needs. */
export class Components {
  private readonly used = new Set<NeuromlElement>();

  private readonly types = new Map<string | undefined, NeuromlElement[]>();

  constructor(readonly all: NeuromlElement[]) {
    for (const type of all.filter(({ tag }) => tag === 'ComponentType')) {
      const name = optional(type, 'name');
      this.types
        .set(name, this.types.get(name) ?? [])
        .get(name)
        ?.push(type);
    }
  }

  use(element: NeuromlElement): NeuromlElement {
    this.used.add(element);
    return element;
  }

  /** Finds the element whose id an attribute gives, among those whose tags match. */
  named(from: NeuromlElement, attribute: string, tags: RegExp): NeuromlElement {
    const id = required(from, attribute);
    const candidates = this.all.filter(({ tag }) => tags.test(tag));
    const withId = (elements: NeuromlElement[]): NeuromlElement[] =>
      elements.filter((element) => optional(element, 'id') === id);
    const found = theDefinition(withId(candidates).map((each) => this.use(each)));
    if (found) return found;
    const other = withId(this.all).at(0);
    if (other) fail(other, `is not supported as the ${attribute} of <${from.tag}>.`);
    const ids = candidates.flatMap((element) => optional(element, 'id') ?? []);
    const advice = ids.length > 0 ? suggest(id, ids) : 'If another file does, list that in "include".';
    return fail(from, `names the ${attribute} ${quote(id)}, which no file or <include> defines. ${advice}`, id);
  }

  definedType(name: string): NeuromlElement | undefined {
    return theDefinition((this.types.get(name) ?? []).map((each) => this.use(each)));
  }

  unused(): NeuromlElement[] {
    return this.all.filter((element) => !this.used.has(element));
  }
}
