/** Lets a live edit make again only the weights that it touches. */
import type { Scope } from '../experiment/scope';
import { valueAt } from '../schema/tree';

/** Equal, even between two experiments, where all that lies under these paths stands alike. */
export function fingerprintOf(scope: Scope, paths: string[]): string {
  const values = scope.under(...paths).map((each) => [each.path, scope.sourceOf(each), scope.perPoint(each)]);
  return JSON.stringify([paths.map((path) => [path, valueAt(scope.experiment.filled, path)]), values]);
}

/** What the last plan made, for the next one. */
export class PlanCache {
  private basis = '';
  private last = new Map<string, unknown>();
  private made = new Map<string, unknown>();

  /** Begins a plan. Nothing is kept from one whose `basis`, which all things depend on, was another. */
  begin(basis: string): void {
    this.last = basis === this.basis ? this.made : new Map<string, unknown>();
    this.basis = basis;
    this.made = new Map<string, unknown>();
  }

  get<T>(key: string, make: () => T): T {
    const value = (this.last.get(key) as T | undefined) ?? make();
    this.made.set(key, value);
    return value;
  }
}
