/** networkx's write_edgelist ends each row in a Python dict, as in `A B {'weight': 1.5}`. */

const DICT = /([ \t,;|])\{((?:'[^\n]*)?)\} *$/gm;
const ENTRY = /'([^']*)': (?:np\.\w+\()?('[^']*'|"[^"]*"|\[[^[\]]*\]|\([^()]*\)|[^,)]*)/g;
/** networkx takes an edge without a weight to have the weight 1. */
const ABSENT = new Map([['weight', '1']]);
const MAX_ATTRIBUTES = 20;

/** Writes the attributes out as columns, and gives their headings. Other text stays as it is. */
export function withAttributeColumns(text: string): { text: string; headings?: string[] } {
  if (!/^(?:\s*#.*)*\s*.*[ \t,;|]\{(?:'.*)?\} *(?:\n|$)/.test(text.slice(0, 10_000))) return { text };
  const keys = new Set<string>();
  for (const [, , dict] of text.matchAll(DICT)) {
    for (const [, key] of dict.matchAll(ENTRY)) if (keys.size < MAX_ATTRIBUTES) keys.add(key);
  }
  const asCells = (_: string, separator: string, dict: string): string => {
    const values = new Map([...dict.matchAll(ENTRY)].map(([, key, value]) => [key, value.replace(/^'|'$|"/g, '')]));
    return [...keys].map((key) => `${separator}"${values.get(key) ?? ABSENT.get(key) ?? '-'}"`).join('');
  };
  // The nodes of its grids are tuples.
  const rows = text.replace(DICT, asCells).replace(/^(\([^()\n]*\))(.)(\([^()\n]*\))/gm, '"$1"$2"$3"');
  return { text: rows, headings: ['source', 'target', ...keys] };
}
