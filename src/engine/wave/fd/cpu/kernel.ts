/** Prints a block's step as WebAssembly SIMD, with its strides as constants. */
import template from '../../../../../kernels/wave/fd/box.wat?raw';
import type { Precision } from '../../../../core/experiment/experiment';
import { range } from '../../../../core/range';
import type { Node } from '../../../compiler/graph';
import { fillTemplate, VECTORS, WatPrinter } from '../../../compiler/wat';
import { Equations, type Neighbours } from '../equations';
import { fieldsIn, LAYER_STATE, layerCells, type FdLayout } from '../layout';
import { kernelName, pairsPlanes } from './boxes';
import { addLaplacian, faceFluxes } from '../link-sums';
import { zonesOf, type CpuZone } from './zones';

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

  /** The address of an array's value at the box's first cell, outside the loops. */
  corner(name: string): string {
    const { buffer, origin, steps } = this.layout.arrays[name];
    const sum = ['$i', '$jFirst', '$kFirst'].reduce(
      (address, index, dim) =>
        `(i32.add ${address} (i32.mul (local.get ${index}) (i32.const ${(steps[dim] * this.word) | 0})))`,
      `(local.get $${buffer})`,
    );
    return `offset=${origin * this.word} ${sum}`;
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

interface KernelVariant {
  name: string;
  zone: CpuZone;
  /** A bit for each dimension in whose PML the cells lie. */
  layers: number;
  /** The planes that are stepped together, which share the links between them. */
  planes: number;
  /** Whether the equations of light.eq apply. */
  light?: boolean;
  /** Whether the kernel updates the maps. It then writes nothing else. */
  maps?: boolean;
}

/** The new value of each array, with those of the PMLs first. */
function stepOf(
  layout: FdLayout,
  equations: Equations,
  { zone, layers }: KernelVariant,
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
  const radius = layout.scheme.order / 2;
  const isChained = layout.scheme.density && radius > 1;
  layout.dims.forEach(({ index }, dim) => {
    if (index === undefined) return;
    const step = layout.arrays.pressure.steps[dim];
    const near: Neighbours = {
      pressure: (n: number) => input('pressure', n * step),
      density: (n: number) => (zone === 'general' ? input(`density${index}`, n * step) : input('evenDensity')),
    };
    if (dim === 2 && layout.scheme.order === 2) {
      const carry = { first: equations.flux(near, -width, 1 - width), next: equations.flux(near, 0, 1) };
      const carried = graph.input(`carried ${carries.push(carry) - 1}`, 'float');
      near.earlier = (flux) => graph.call('between', carried, flux);
    }
    if (!((layers >> dim) & 1))
      return void laplacians.push(
        isChained ? addLaplacian(equations, near, radius, laplacians.pop()) : equations.laplacian(near),
      );
    const arrayOf = (name: string): string =>
      LAYER_STATE.some((own) => name.startsWith(own)) ? `${name}${dim}` : name;
    const faces = isChained ? faceFluxes(equations, near, radius) : equations.faceFluxes(near);
    const { change, state } = equations.absorb(near, (name) => latest(arrayOf(name)), faces);
    changes.push(change);
    for (const [name, value] of Object.entries(state)) written.set(arrayOf(name), value);
  });
  const given = (name: string): Node => (name === 'stepStiffness' ? equations.stepStiffness(latest) : latest(name));
  const state = equations.finish(given, graph.sum(laplacians), changes.length > 0 ? graph.sum(changes) : undefined);
  written.delete('rate');
  return new Map([...written, ...Object.entries(state)]);
}

function printBox(layout: FdLayout, precision: Precision, variant: KernelVariant): string {
  const { zone, planes, light, maps = false } = variant;
  const { float, bytes, lanes } = VECTORS[precision];
  const pointers = new Pointers(layout, bytes);
  const printer = new WatPrinter(precision, (input) => {
    const [name, shift] = input.split(' ');
    if (name === 'carried') return { code: `(local.get $carried${shift})`, shared: false };
    if (name === 'stepFraction' || name === 'weight')
      return { code: `(${float}.splat (local.get $factor))`, shared: true };
    if (name === 'evenDensity')
      return { code: `(${float}.splat (${precision}.load ${pointers.corner('density0')}))`, shared: true };
    if (name in layout.arrays && layout.arrays[name].steps.every((step) => step === 0))
      return { code: `(v128.load ${pointers.corner(name)})`, shared: true };
    return { code: `(v128.load ${pointers.address(name, Number(shift))})`, shared: false };
  });
  const { soft, relaxations } = layout.scheme;
  const scheme = {
    ...layout.scheme,
    soft: soft && zone === 'general',
    relaxations: zone === 'plain' ? 0 : relaxations,
  };
  const equations = new Equations('wasm', precision, scheme, light);
  const isMap = (name: string): boolean => fieldsIn(layout, 'map').some((field) => field.name === name);
  const carries: Carry[] = [];
  const written = range(planes).flatMap((plane) =>
    [...stepOf(layout, equations, variant, plane, lanes, carries)]
      .filter(([name]) => isMap(name) === maps)
      .map(([name, value]) => ({ name, value, plane })),
  );
  const carry = (which: keyof Carry): string[] =>
    (maps ? [] : carries).map(
      (own, i) => `${printer.compute([own[which]])} (local.set $carried${i} ${printer.get(own[which])})`,
    );
  const firstLinks = carry('first').join('\n');
  // With a long stencil each value is stored as soon as it is known, which frees its register.
  const computed = printer.compute(layout.scheme.order === 2 ? written.map(({ value }) => value) : []);
  const stores = written.map(({ name, value, plane }) => {
    const address = pointers.address(
      name,
      plane * layout.arrays[name].steps[0],
      name === 'pressure' ? 'next' : undefined,
    );
    return `${printer.compute([value])} (v128.store ${address} ${printer.get(value)})`;
  });
  return fillTemplate(template, {
    name: variant.name,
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
 * The module exports a kernel for each zone and each set of PMLs, named by `kernelName`. Some are also there with
 * light.eq, as `light NAME`. A scheme with maps has the kernel `maps`.
 */
export function printCpuKernel(layout: FdLayout, precision: Precision): string {
  const present = layout.dims.reduce((bits, dim, s) => bits | (Number(layerCells(dim) > 0) << s), 0);
  const variantOf = (zone: CpuZone, layers: number, planes = 1): KernelVariant => ({
    name: kernelName(zone, layers, planes),
    zone,
    layers,
    planes,
  });
  const variants = range(8)
    .filter((layers) => (layers & present) === layers)
    .flatMap((layers) => zonesOf(layout).map((zone) => variantOf(zone, layers)));
  if (pairsPlanes(layout)) variants.push(variantOf('general', 0, 2));
  if (layout.scheme.order === 2) {
    const open = variants.filter(({ layers }) => layers === 0);
    variants.push(...open.map((variant) => ({ ...variant, name: `light ${variant.name}`, light: true })));
  }
  if (fieldsIn(layout, 'map').length > 0) variants.push({ ...variantOf('general', 0), name: 'maps', maps: true });
  const functions = variants.map((variant) => printBox(layout, precision, variant));
  return `(module (import "host" "memory" (memory 1 65536 shared))\n${functions.join('\n')})`;
}
