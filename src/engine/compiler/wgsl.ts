import { schedule, scheduleByCriticalPath, type Node } from './graph';

const INFIX: Record<string, string | undefined> = {
  add: '+',
  sub: '-',
  mul: '*',
  div: '/',
  xor: '^',
  less: '<',
  atMost: '<=',
  both: '&',
  either: '|',
};
const FLOAT32_MAX = 3.4e38;

export const WGSL_TYPES = { float: 'f32', int: 'i32', mask: 'bool' } as const;

export const wgslName = ({ id }: Node): string => `t${id}`;

/**
 * WGSL's comparisons and `select` do not mix scalars with vectors as arithmetic does, so their operands are widened.
 */
const asVector = (node: Node): string => `vec4(${wgslName(node)})`;

function expression(node: Node, nameOf = wgslName): string {
  const [a, b, c] = node.args.map((arg) => nameOf(arg));
  const infix = INFIX[node.op];
  if (infix) return `${a} ${infix} ${b}`;
  switch (node.op) {
    case 'constant':
      if (node.type === 'int') return `i32(${node.value})`;
      // WGSL can write neither an infinity nor a NaN.
      return `f32(${(node.value < FLOAT32_MAX ? Math.max(node.value, -FLOAT32_MAX) : FLOAT32_MAX).toExponential()})`;
    case 'neg':
      return `-${a}`;
    case 'not':
      return `!${a}`;
    case 'when':
      return `select(${c}, ${b}, ${a})`;
    case 'float':
    case 'int':
      return `${WGSL_TYPES[node.type]}(${a})`;
    case 'shiftRight':
      return `i32(u32(${a}) >> ${node.value}u)`;
    case 'rotateLeft':
      return `i32((u32(${a}) << ${node.value}u) | (u32(${a}) >> ${32 - node.value}u))`;
    default:
      return `${node.op}(${node.args.map(wgslName).join(', ')})`;
  }
}

/** Prints a sum with a product in it as a fused multiply-add, with each term passed through `widen`. */
function fusedSum({ op, args }: Node, widen = (term: string) => term): string | undefined {
  const at = args.findLastIndex((arg) => arg.op === 'mul' || arg.op === 'div');
  if ((op !== 'add' && op !== 'sub') || at < 0) return undefined;
  const signed = (i: number, node: Node): string => `${op === 'sub' && i === 1 ? '-' : ''}${wgslName(node)}`;
  const [a, b] = args[at].args;
  const terms = [signed(at, a), `${args[at].op === 'div' ? '1 / ' : ''}${wgslName(b)}`, signed(1 - at, args[1 - at])];
  return `fma(${terms.map((term) => widen(term)).join(', ')})`;
}

const printer =
  (print: (node: Node) => string, order: (results: Node[]) => Node[] = schedule) =>
  (results: Node[], input: (name: string) => string): string =>
    order(results)
      .map((node) => `  let ${wgslName(node)} = ${node.op === 'input' ? input(node.name) : print(node)};`)
      .join('\n');

/** Prints statements after which each result stands under its `wgslName`. */
export const printWgsl = printer(expression);

/**
 * Prints for vectors of four, with every product fused into its sum. A driver that is left to choose fuses by the
 * surrounding code, and two kernels with the same equations would then round differently.
 */
export const printFusedWgsl = printer(
  (node) =>
    fusedSum(node, (term) => `vec4f(${term})`) ??
    expression(node, node.op === 'less' || node.op === 'when' ? asVector : wgslName),
);

/** Prints scalars so that independent chains of operations overlap, with every product fused into its sum. */
export const printOverlappedWgsl = printer(
  (node) => (node.type === 'float' ? fusedSum(node) : undefined) ?? expression(node),
  scheduleByCriticalPath,
);

/** Writes out each line that begins with `@each`, with # counting from 0. */
export const repeatLines = (source: string, count: number): string =>
  source.replace(/^ *@each (.*)$/gm, (_, line: string) =>
    Array.from({ length: count }, (_, i) => line.replaceAll('#', String(i))).join('\n'),
  );
