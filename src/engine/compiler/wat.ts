import { present } from '../../core/assert';
import type { Precision } from '../../core/experiment/experiment';
import { schedule, type Node } from './graph';

/**
 * How a precision fills a 128-bit vector. An integer has a lane as wide as a float's, and uses its low 32 bits,
 * so that one mask serves both.
 */
export const VECTORS = {
  f32: { float: 'f32x4', int: 'i32x4', lanes: 4, bytes: 4, fractionBits: 23, bias: 127 },
  f64: { float: 'f64x2', int: 'i64x2', lanes: 2, bytes: 8, fractionBits: 52, bias: 1023 },
} as const;

export interface WatInput {
  code: string;
  /** True if the value is the same in every lane of every vector. */
  shared: boolean;
}

const RENAMED: Record<string, string | undefined> = {
  min: 'pmin',
  max: 'pmax',
  round: 'nearest',
  less: 'lt',
  atMost: 'le',
};
const BITWISE: Record<string, string | undefined> = { both: 'and', either: 'or', not: 'not', xor: 'xor' };

const shuffle = (words: number[], a: string, b: string): string =>
  `(i8x16.shuffle ${words.flatMap((word) => [0, 1, 2, 3].map((byte) => 4 * word + byte)).join(' ')} ${a} ${b})`;

/**
 * Prints straight-line code as WebAssembly SIMD text. Code that all lanes share is kept apart, to be hoisted out of the
 * loop.
 */
export class WatPrinter {
  readonly locals: string[] = [];
  readonly shared: string[] = [];
  /** The bodies of the loops that come before the present one. */
  readonly stages: string[][] = [];
  /** The byte offset from `$kept` at which a node is spilled for a later stage. */
  readonly kept = new Map<Node, number>();
  /** The nodes printed so far. `stage` is the latest stage whose locals hold the node. */
  private readonly printed = new Map<Node, { shared: boolean; stage: number; input?: string }>();
  private readonly gathered = new Set<string>();
  private readonly vector;

  constructor(
    private readonly precision: Precision,
    private readonly input: (name: string) => WatInput,
  ) {
    this.vector = VECTORS[precision];
  }

  get = ({ id }: Node): string => `(local.get $t${id})`;

  /** Prints one lane of a node as a scalar. */
  lane(node: Node, lane: number): string {
    const kept = this.kept.get(node);
    if (node.type === 'int' && kept !== undefined)
      return `(i32.load offset=${kept + lane * this.vector.bytes} (local.get $kept))`;
    if (node.type === 'float') return `(${this.vector.float}.extract_lane ${lane} ${this.get(node)})`;
    return `(i32x4.extract_lane ${(lane * this.vector.bytes) / 4} ${this.get(node)})`;
  }

  /** Prints the statements for whatever these results need that has not been printed yet. */
  compute(results: Node[]): string {
    const body: string[] = [];
    for (const node of schedule(results, (done) => this.printed.has(done))) {
      if (this.printed.has(node)) {
        this.reload(node, body);
        continue;
      }
      const input = node.op === 'input' ? this.input(node.name) : undefined;
      const shared = input?.shared ?? node.args.every((arg) => this.printed.get(arg)?.shared);
      const lines = shared ? this.shared : body;
      const code = input?.code ?? (node.op === 'gather' ? this.gather(node, lines) : this.expression(node));
      this.define(lines, `t${node.id}`, code);
      this.printed.set(node, { shared, stage: this.stages.length, input: input?.code });
    }
    return body.join('\n');
  }

  /** Computes these results in a loop of their own (loop fission), before anything that is printed later. */
  stage(results: Node[]): void {
    const fresh = results.filter((node) => !this.printed.has(node));
    const body = this.compute(fresh);
    if (body) this.stages.push([body]);
  }

  /** Reloads a node of an earlier stage into the present one. */
  private reload(node: Node, lines: string[]): void {
    const known = present(this.printed.get(node), 'a printed node');
    if (known.shared || known.stage === this.stages.length) return;
    lines.push(`(local.set $t${node.id} ${known.input ?? `(v128.load ${this.spill(node, known.stage)})`})`);
    known.stage = this.stages.length;
  }

  /** Spills a node in the stage that computed it, and returns its address. */
  private spill(node: Node, stage: number): string {
    const offset = this.kept.get(node) ?? 16 * this.kept.size;
    const address = `offset=${offset} (local.get $kept)`;
    if (!this.kept.has(node)) this.stages[stage].push(`(v128.store ${address} ${this.get(node)})`);
    this.kept.set(node, offset);
    return address;
  }

  private define(lines: string[], name: string, code: string): string {
    this.locals.push(`(local $${name} v128)`);
    lines.push(`(local.set $${name} ${code})`);
    return `(local.get $${name})`;
  }

  /** Reads four float32 columns of each lane's table row in one load, and transposes them. */
  private gather({ args: [address], value: column }: Node, lines: string[]): string {
    const quad = column >> 2;
    const name = `g${address.id}_${quad}_${this.stages.length}`;
    if (!this.gathered.has(name)) {
      this.gathered.add(name);
      const rows = [0, 1, 2, 3].map((lane) =>
        this.define(lines, `${name}_row${lane}`, `(v128.load offset=${16 * quad} ${this.lane(address, lane)})`),
      );
      for (const [half, words] of [
        [0, 4, 1, 5],
        [2, 6, 3, 7],
      ].entries()) {
        this.define(lines, `${name}_${half}a`, shuffle(words, rows[0], rows[1]));
        this.define(lines, `${name}_${half}b`, shuffle(words, rows[2], rows[3]));
      }
    }
    const pair = `${name}_${(column >> 1) & 1}`;
    return shuffle(column & 1 ? [2, 3, 6, 7] : [0, 1, 4, 5], `(local.get $${pair}a)`, `(local.get $${pair}b)`);
  }

  private splat(value: number): string {
    const text = Number.isFinite(this.precision === 'f32' ? Math.fround(value) : value)
      ? String(value)
      : value < 0
        ? '-inf'
        : 'inf';
    return `(${this.vector.float}.splat (${this.precision}.const ${text}))`;
  }

  private expression(node: Node): string {
    const { float, int, fractionBits, bias } = this.vector;
    const args = node.args.map(this.get);
    const [a, b, c] = args;
    const wide = this.precision === 'f64';
    // Adding 2^fractionBits to a small whole number leaves that number in the low bits.
    const magic = 2 ** fractionBits;
    switch (node.op) {
      case 'constant':
        return node.type === 'int' ? `(i32x4.splat (i32.const ${node.value}))` : this.splat(node.value);
      case 'when':
        return `(v128.bitselect ${b} ${c} ${a})`;
      case 'beyond':
        return `(v128.not (${float}.le (${float}.abs ${a}) ${b}))`;
      case 'float':
        return wide ? `(f64x2.convert_low_i32x4_s ${shuffle([0, 2, 0, 2], a, a)})` : `(f32x4.convert_i32x4_s ${a})`;
      case 'int':
        return wide
          ? `(i64x2.extend_low_i32x4_s (i32x4.trunc_sat_f64x2_s_zero ${a}))`
          : `(i32x4.trunc_sat_f32x4_s ${a})`;
      case 'smallInt':
        return `(${int}.sub (${float}.add ${a} ${this.splat(1.5 * magic)}) ${this.splat(1.5 * magic)})`;
      case 'twoTo':
        return `(${int}.shl (${float}.add ${a} ${this.splat(magic + bias)}) (i32.const ${fractionBits}))`;
      case 'exponent':
        return `(${float}.sub (v128.or (${int}.shr_u ${a} (i32.const ${fractionBits})) ${this.splat(magic)}) ${this.splat(magic + bias)})`;
      case 'recorded': {
        const { lanes, bytes } = this.vector;
        const address = (lane: number): string =>
          `(i32.add (global.get $recorded) (i32.mul ${this.lane(node.args[0], lane)} (i32.const ${bytes})))`;
        return Array.from({ length: lanes }).reduce<string>(
          (vector, _, lane) => `(${float}.replace_lane ${lane} ${vector} (${this.precision}.load ${address(lane)}))`,
          a,
        );
      }
      // The result is the last lane of one vector, followed by all but the last lane of the next.
      case 'between':
        return shuffle(wide ? [2, 3, 4, 5] : [3, 4, 5, 6], a, b);
      case 'shiftRight':
        return `(i32x4.shr_u ${a} (i32.const ${node.value}))`;
      case 'rotateLeft':
        return `(v128.or (i32x4.shl ${a} (i32.const ${node.value})) (i32x4.shr_u ${a} (i32.const ${32 - node.value})))`;
      default: {
        const bitwise = BITWISE[node.op];
        const shape = bitwise ? 'v128' : node.type === 'int' ? 'i32x4' : float;
        return `(${shape}.${bitwise ?? RENAMED[node.op] ?? node.op} ${args.join(' ')})`;
      }
    }
  }
}

/** Fills the `{{name}}` places of a kernel's source. */
export function fillTemplate(template: string, parts: Record<string, string | number>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (_, name: string) => String(parts[name]));
}
