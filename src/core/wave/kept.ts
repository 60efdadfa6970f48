/** Lets a live edit make again only the taps that it touches. */
import { dependenciesOf, type Scope } from '../experiment/scope';
import { valueAt } from '../schema/tree';

/** Equal, even between two experiments, where all that lies under these paths stands alike. */
export function stateOf(scope: Scope, paths: string[]): string {
  const { filled, quantities } = scope.experiment;
  const used = new Set<string>();
  for (const quantity of quantities.values()) {
    if (paths.some((path) => `${quantity.path}.`.startsWith(`${path}.`)))
      dependenciesOf(quantities, { ...quantity, source: scope.sourceOf(quantity) }, used);
  }
  const values = [...quantities.values()]
    .filter(({ path }) => used.has(path))
    .map((quantity) => [quantity.path, scope.sourceOf(quantity), scope.perPoint(quantity)]);
  return JSON.stringify([paths.map((path) => [path, valueAt(filled, path)]), values]);
}

/** What the last plan made, for the next one. */
export class Kept {
  private ground = '';
  private last = new Map<string, unknown>();
  private made = new Map<string, unknown>();

  /** Begins a plan. Nothing is kept from one whose `ground`, which all things depend on, was another. */
  begin(ground: string): void {
    this.last = ground === this.ground ? this.made : new Map<string, unknown>();
    [this.ground, this.made] = [ground, new Map<string, unknown>()];
  }

  get<T>(key: string, make: () => T): T {
    const thing = (this.last.get(key) as T | undefined) ?? make();
    this.made.set(key, thing);
    return thing;
  }
}
