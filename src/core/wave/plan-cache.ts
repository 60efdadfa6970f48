/** Lets a live edit recompute only the source and probe weights that it affects. */
import type { Scope } from '../experiment/scope';
import { valueAt } from '../schema/tree';

/** A key that is equal, even between two experiments, when all the values under these paths are equal. */
export function fingerprintOf(scope: Scope, paths: string[]): string {
  const values = scope.under(...paths).map((each) => [each.path, scope.sourceOf(each), scope.perPoint(each)]);
  return JSON.stringify([paths.map((path) => [path, valueAt(scope.experiment.filled, path)]), values]);
}

/** Holds what the last plan computed, for the next plan to reuse. */
export class PlanCache {
  private basis = '';
  private last = new Map<string, unknown>();
  private made = new Map<string, unknown>();

  /** Begins a plan. `basis` is what every entry depends on, so a new one drops them all. */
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
