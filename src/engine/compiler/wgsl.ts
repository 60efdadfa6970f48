import { schedule, type Node } from './graph';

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

function expression(node: Node): string {
  const [a, b, c] = node.args.map(wgslName);
  const infix = INFIX[node.op];
  if (infix) return `${a} ${infix} ${b}`;
  switch (node.op) {
    case 'constant':
      if (node.type === 'int') return `i32(${node.value})`;
      return `f32(${Math.min(Math.max(node.value, -FLOAT32_MAX), FLOAT32_MAX).toExponential()})`;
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

/** Statements after which each result stands under its `wgslName`. */
export function printWgsl(results: Node[], input: (name: string) => string): string {
  return schedule(results)
    .map((node) => `  let ${wgslName(node)} = ${node.op === 'input' ? input(node.name) : expression(node)};`)
    .join('\n');
}
