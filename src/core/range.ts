export const range = (count: number, first = 0, stride = 1): number[] =>
  Array.from({ length: count }, (_, i) => first + i * stride);

/** Visits every combination of one entry from each list, with the last list fastest. The visited array is reused. */
export function eachCombination(lists: readonly ArrayLike<number>[], visit: (entries: number[]) => void): void {
  const entries = lists.map(() => 0);
  const walk = (depth: number): void => {
    if (depth === lists.length) {
      visit(entries);
      return;
    }
    for (let i = 0; i < lists[depth].length; i++) {
      entries[depth] = lists[depth][i];
      walk(depth + 1);
    }
  };
  walk(0);
}

export const roundUp = (value: number, multiple: number): number => Math.ceil(value / multiple) * multiple;
