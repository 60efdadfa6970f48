import { quote, suggest } from '../../problem';
import { atMostOne, fail, optional, required, type NeuromlElement } from './element';

/** The top-level elements of a file and its includes. It keeps track of those that the cell needs. */
export class Components {
  private readonly used = new Set<NeuromlElement>();

  private readonly types = new Map<string | undefined, NeuromlElement[]>();

  constructor(readonly all: NeuromlElement[]) {
    for (const type of all.filter(({ tag }) => tag === 'ComponentType')) {
      const name = optional(type, 'name');
      this.types.set(name, [...(this.types.get(name) ?? []), type].slice(0, 2));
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
    const found = atMostOne(withId(candidates));
    if (found) return this.use(found);
    const other = withId(this.all).at(0);
    if (other) fail(other, `is not supported as the ${attribute} of <${from.tag}>.`);
    const ids = candidates.flatMap((element) => optional(element, 'id') ?? []);
    return fail(from, `names the ${attribute} ${quote(id)}, which no file or <include> defines. ${suggest(id, ids)}`);
  }

  definedType(name: string): NeuromlElement | undefined {
    const type = atMostOne(this.types.get(name) ?? []);
    return type && this.use(type);
  }

  unused(): NeuromlElement[] {
    return this.all.filter((element) => !this.used.has(element));
  }
}
