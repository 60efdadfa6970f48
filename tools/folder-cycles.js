/**
 * Finds cycles among the children of each folder, where a child is a file or a whole subfolder. dependency-cruiser's
 * own rule for folders misses a cycle that leaves by one subfolder and comes back by another.
 */

/** @typedef {[from: string, to: string]} Import */

/**
 * Gives the imports that make up each cycle, with one import for each of its steps.
 * @param {Import[]} imports
 */
export function folderCycles(imports) {
  /** For each child, the siblings that it imports, each with one such import. @type {Map<string, Map<string, Import>>} */
  const siblings = new Map();
  for (const each of imports) {
    const [from, to] = each.map((path) => path.split('/'));
    const depth = from.findIndex((name, i) => name !== to[i]) + 1;
    const [child, sibling] = [from, to].map((names) => names.slice(0, depth).join('/'));
    if (depth > 0)
      siblings.set(child, (siblings.get(child) ?? /** @type {Map<string, Import>} */ (new Map())).set(sibling, each));
  }

  /** @type {Import[][]} */
  const cycles = [];
  const finished = new Set();
  /** A depth-first search. `steps[i]` is the import that leads on from `path[i]`. @type {(path: string[], steps: Import[]) => void} */
  const visit = (path, steps) => {
    const child = path[path.length - 1];
    if (finished.has(child)) return;
    for (const [sibling, step] of siblings.get(child) ?? []) {
      if (path.includes(sibling)) cycles.push([...steps.slice(path.indexOf(sibling)), step]);
      else visit([...path, sibling], [...steps, step]);
    }
    finished.add(child);
  };
  for (const child of siblings.keys()) visit([child], []);
  return cycles;
}
