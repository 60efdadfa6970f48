/** Prints a block's stage as WebAssembly SIMD, with its strides as constants. Each axis has a pass of its own. */
import template from '../../../../../kernels/wave/dg/lines.wat?raw';
import type { Precision } from '../../../../core/experiment/experiment';
import { range } from '../../../../core/range';
import { Graph, type Node } from '../../../compiler/graph';
import { fillTemplate, VECTORS, WatPrinter } from '../../../compiler/wat';
import { galerkinLibrary, ratesOf, type LineInputs } from '../equations';
import type { DgLayout } from '../layout';

/**
 * A parameter of kernels/wave/dg/lines.wat, the local that holds the line's offset from it, and a further offset in
 * values.
 */
type Address = [parameter: string, local: 'ofLine' | 'ofNode' | 'ofPart' | '', offset: number];

interface KernelPass {
  name: string;
  lines: number;
  /** The distance between the nodes of a line. */
  nodeStep: number;
  partPitch: number;
  writes(graph: Graph, read: (address: Address) => Node, share: Node): [Address, Node][];
}

/**
 * The pass along one axis. The first axis's pass writes the new pressures and memory variables, and the others add to
 * them.
 */
function passAlong(layout: DgLayout, axis: number, layered: boolean): KernelPass {
  const { dims, degree, nodes, values, parts, medium, mediumNames } = layout;
  const lines = nodes / (degree + 1);
  const nodeStep = (degree + 1) ** (dims.length - 1 - axis);
  const pressure = (level: string, node: number, first = 0): Address => [
    level,
    'ofNode',
    (first + node * nodeStep) * values.step,
  ];
  const memory =
    (i: number) =>
    (level: string, node: number): Address =>
      pressure(level, node, (dims.length + 1 + i) * nodes);
  const flow = (level: string, node: number): Address => [
    level,
    'ofLine',
    ((axis + 1) * nodes + node * lines) * values.step,
  ];
  const part = (level: string, node: number): Address => [level, 'ofPart', node * lines * parts[axis].step];
  // The address counts from the lower neighbour, since a WebAssembly offset cannot be negative.
  const material = (name: string, shift = 0): Address => [
    'medium',
    '',
    mediumNames.indexOf(name) * medium.step + (shift + 1) * medium.steps[axis],
  ];

  const writes: KernelPass['writes'] = (graph, read, share) => {
    const given: LineInputs = (name, node) => {
      const [, face, own] = /^(low|high)?(.*)$/.exec(name.toLowerCase()) ?? [];
      const kind = own === 'pressure' ? pressure : own === 'flow' ? flow : undefined;
      if (!kind) return read(material(own, face === 'low' ? -1 : Number(face === 'high')));
      return read(node === undefined ? kind(face, face === 'low' ? degree : 0) : kind('now', node));
    };
    const rates = ratesOf(graph, degree, given);
    const stretched = (rate: Node, value: Address): Node =>
      layered ? graph.call('stretchedRate', rate, read(value), given(`scale${axis}`), given(`damping${axis}`)) : rate;
    return range(degree + 1).flatMap((node) => {
      const write = (kind: typeof flow, from: string, rate: Node): [Address, Node] => [
        kind('next', node),
        graph.call('advanced', read(kind(from, node)), share, rate),
      ];
      const from = axis === 0 ? 'base' : 'next';
      const rate = stretched(rates.pressure[node], part('now', node));
      const own = [write(flow, 'base', stretched(rates.flow[node], flow('now', node)))];
      if (layered) own.push(write(part, 'base', rate));
      const kept = range(axis === 0 ? layout.relaxations : 0).map((i) => read(memory(i)('now', node)));
      const relaxed = kept.reduce((left, one, i) => graph.call('relaxedRate', left, one, given(`strength${i}`)), rate);
      const memories = range(layout.relaxations).map((i) =>
        write(memory(i), from, axis === 0 ? graph.call('memoryRate', relaxed, kept[i], given(`decay${i}`)) : rate),
      );
      return [...own, write(pressure, from, relaxed), ...memories];
    });
  };
  return { name: `${layered ? 'layer' : 'open'}${axis}`, lines, nodeStep, partPitch: parts[axis].step, writes };
}

/** The pass that updates the peak and RMS maps. Its `next` is the maps, and its `share` is their weight. */
function mapPass({ nodes, maps, mapNames }: DgLayout): KernelPass {
  const writes: KernelPass['writes'] = (graph, read, weight) =>
    mapNames.map((name, i) => {
      const map: Address = ['next', 'ofLine', i * nodes * maps.step];
      const equation = name === 'peak' ? 'nextPeak' : 'nextMeanSquare';
      return [map, graph.call(equation, read(map), read(['now', 'ofLine', 0]), weight)];
    });
  return { name: 'maps', lines: nodes, nodeStep: nodes, partPitch: 0, writes };
}

function printPass({ values, degree }: DgLayout, precision: Precision, pass: KernelPass): string {
  const { float, bytes } = VECTORS[precision];
  const pointers = new Map<string, string>();
  const addressText = ([parameter, local, offset]: Address): string => {
    const pointer = local ? `${parameter}_${local}` : parameter;
    if (local)
      pointers.set(pointer, `(local.set $${pointer} (i32.add (local.get $${parameter}) (local.get $${local})))`);
    return `offset=${offset * bytes} (i32.add (local.get $${pointer}) (local.get $k))`;
  };
  const printer = new WatPrinter(precision, (name) =>
    name === 'share'
      ? { code: `(${float}.splat (local.get $share))`, shared: true }
      : { code: `(v128.load ${addressText(JSON.parse(name) as Address)})`, shared: false },
  );
  const graph = new Graph(galerkinLibrary('wasm', precision));
  const writes = pass.writes(
    graph,
    (address) => graph.input(JSON.stringify(address), 'float'),
    graph.input('share', 'float'),
  );
  const step = writes.map(
    ([address, value]) => `${printer.compute([value])}\n(v128.store ${addressText(address)} ${printer.get(value)})`,
  );
  return fillTemplate(template, {
    name: pass.name,
    scalar: precision,
    lines: pass.lines,
    nodeStep: pass.nodeStep,
    pitch: values.step * bytes,
    partPitch: pass.partPitch * bytes,
    skipped: degree * pass.nodeStep * values.step * bytes,
    locals: [...printer.locals, ...[...pointers.keys()].map((name) => `(local $${name} i32)`)].join(' '),
    shared: printer.shared.join('\n'),
    pointers: [...pointers.values()].join('\n'),
    step: step.join('\n'),
  });
}

/** The module exports `open` and `layer`, each followed by the number of an axis, and `maps`. */
export function printCpuKernel(layout: DgLayout, precision: Precision): string {
  const passes = layout.dims.flatMap((_, axis) =>
    [false, ...(layout.mediumNames.includes(`scale${axis}`) ? [true] : [])].map((layered) =>
      passAlong(layout, axis, layered),
    ),
  );
  const printed = [...passes, mapPass(layout)].map((pass) => printPass(layout, precision, pass));
  return `(module (import "host" "memory" (memory 1 65536 shared))\n${printed.join('\n')})`;
}
