/** Prints a block's step as WebAssembly SIMD, with its strides as constants. */
import template from '../../../../../kernels/wave/fd/box.wat?raw';
import type { Precision } from '../../../../core/experiment/experiment';
import { range } from '../../../../core/range';
import type { Node } from '../../../compiler/graph';
import { fillTemplate, VECTORS, WatPrinter } from '../../../compiler/wat';
import { Equations, type Neighbours } from '../equations';
import { LAYER_STATE, layerCells, type FdLayout } from '../layout';

/** Prints the addresses of arrays. Arrays of one buffer and shape share a pointer, which is set once a row. */
class Pointers {
  readonly locals: string[] = [];
  readonly settings: string[] = [];
  private readonly names = new Map<string, string>();

  constructor(
    private readonly layout: FdLayout,
    private readonly word: number,
  ) {}

  /** `base` is the parameter with the buffer's address. */
  address(name: string, shift: number, base: string = this.layout.arrays[name].buffer): string {
    const { origin, steps, layersOf } = this.layout.arrays[name];
    const key = [base, steps, layersOf].join();
    const pointer = this.names.get(key) ?? this.declare(key, base, steps, layersOf);
    const place = steps[2] === 0 ? pointer : `(i32.add ${pointer} (local.get $k))`;
    return `offset=${(origin + shift) * this.word} ${place}`;
  }

  private declare(key: string, base: string, steps: number[], layersOf: number | undefined): string {
    const name = `$at${this.names.size}`;
    const sum = ['$i', '$j', '$kFirst'].reduce((address, index, dim) => {
      const [from, to] = this.layout.dims[dim].open;
      const cell = `(local.get ${index})`;
      const gap = `(select (i32.const ${to - from}) (i32.const 0) (i32.ge_u ${cell} (i32.const ${to})))`;
      const place = dim === layersOf ? `(i32.sub ${cell} ${gap})` : cell;
      return `(i32.add ${address} (i32.mul ${place} (i32.const ${(steps[dim] * this.word) | 0})))`;
    }, `(local.get $${base})`);
    this.locals.push(`(local ${name} i32)`);
    this.settings.push(`(local.set ${name} ${sum})`);
    this.names.set(key, `(local.get ${name})`);
    return `(local.get ${name})`;
  }
}

/**
 * At order 2 each link along a row is computed once: a vector's last link is carried over as the next vector's first.
 */
interface Carry {
  /** The links of the vector before the row's first. */
  first: Node;
  next: Node;
}

/** The new value of each array, for cells that lie in the PMLs of the dimensions whose bits are set in `layers`. */
function stepOf(
  layout: FdLayout,
  equations: Equations,
  layers: number,
  plane: number,
  width: number,
  carries: Carry[],
): Map<string, Node> {
  const { graph } = equations;
  const input = (name: string, shift = 0): Node =>
    graph.input(`${name} ${shift + (name in layout.arrays ? plane * layout.arrays[name].steps[0] : 0)}`, 'float');
  const written = new Map<string, Node>();
  const latest = (name: string): Node => written.get(name) ?? input(name);
  const laplacians: Node[] = [];
  const changes: Node[] = [];
  layout.dims.forEach(({ index }, dim) => {
    if (index === undefined) return;
    const step = layout.arrays.pressure.steps[dim];
    const near: Neighbours = {
      pressure: (n: number) => input('pressure', n * step),
      density: (n: number) => input(`density${index}`, n * step),
    };
    if (dim === 2 && layout.scheme.order === 2) {
      const carry = { first: equations.flux(near, -width, 1 - width), next: equations.flux(near, 0, 1) };
      const carried = graph.input(`carried ${carries.push(carry) - 1}`, 'float');
      near.earlier = (flux) => graph.call('between', carried, flux);
    }
    if (!((layers >> dim) & 1)) return void laplacians.push(equations.laplacian(near));
    const arrayOf = (name: string): string =>
      LAYER_STATE.some((own) => name.startsWith(own)) ? `${name}${dim}` : name;
    const { change, state } = equations.absorb(near, (name) => latest(arrayOf(name)));
    changes.push(change);
    for (const [name, value] of Object.entries(state)) written.set(arrayOf(name), value);
  });
  const given = (name: string): Node => (name === 'stepStiffness' ? equations.stepStiffness(latest) : latest(name));
  const state = equations.finish(given, graph.sum(laplacians), changes.length > 0 ? graph.sum(changes) : undefined);
  return new Map([...written, ...Object.entries(state)]);
}

/** Prints the kernel of one kind of box. Planes that are stepped together share the links between them. */
function printBox(layout: FdLayout, precision: Precision, layers: number, light = false, planes = 1): string {
  const { float, bytes, lanes } = VECTORS[precision];
  const pointers = new Pointers(layout, bytes);
  const printer = new WatPrinter(precision, (input) => {
    const [name, shift] = input.split(' ');
    if (name === 'carried') return { code: `(local.get $carried${shift})`, shared: false };
    if (name === 'stepFraction' || name === 'weight')
      return { code: `(${float}.splat (local.get $${name}))`, shared: true };
    return { code: `(v128.load ${pointers.address(name, Number(shift))})`, shared: false };
  });
  const equations = new Equations('wasm', precision, layout.scheme, light);
  const carries: Carry[] = [];
  const written = range(planes).flatMap((plane) =>
    [...stepOf(layout, equations, layers, plane, lanes, carries)].map(([name, value]) => ({ name, value, plane })),
  );
  const carry = (which: keyof Carry): string[] =>
    carries.map((own, i) => `${printer.compute([own[which]])} (local.set $carried${i} ${printer.get(own[which])})`);
  const firstLinks = carry('first').join('\n');
  const computed = printer.compute(written.map(({ value }) => value));
  const stores = written.map(({ name, value, plane }) => {
    const address = pointers.address(
      name,
      plane * layout.arrays[name].steps[0],
      name === 'pressure' ? 'next' : undefined,
    );
    return `(v128.store ${address} ${printer.get(value)})`;
  });
  return fillTemplate(template, {
    name: `${light ? 'light' : 'box'}${layers}x${planes}`,
    scalar: precision,
    word: bytes,
    planes,
    locals: [...printer.locals, ...pointers.locals, ...carries.map((_, i) => `(local $carried${i} v128)`)].join(' '),
    shared: printer.shared.join('\n'),
    pointers: pointers.settings.join('\n'),
    firstLinks,
    step: [computed, ...stores, ...carry('next')].join('\n'),
  });
}

/**
 * The module exports `boxLxP`, where L has the bits of a set of PMLs and P counts the planes stepped together.
 * `lightLxP` is the same with light.eq.
 */
export function printCpuKernel(layout: FdLayout, precision: Precision): string {
  const present = layout.dims.reduce((bits, dim, s) => bits | (Number(layerCells(dim) > 0) << s), 0);
  const boxes = range(8).flatMap((layers) =>
    (layers & present) === layers ? [printBox(layout, precision, layers)] : [],
  );
  if (layout.scheme.order === 2) {
    boxes.push(printBox(layout, precision, 0, true));
    if (layout.outer === 0) boxes.push(...[false, true].map((light) => printBox(layout, precision, 0, light, 2)));
  }
  return `(module (import "host" "memory" (memory 1 65536 shared))\n${boxes.join('\n')})`;
}
