/** Prints kernels/neuron/hines.wat. */
import template from '../../../../kernels/neuron/hines.wat?raw';
import type { Precision } from '../../../core/experiment/experiment';
import { fillTemplate, VECTORS } from '../../compiler/wat';

const NEGLIGIBLE = { f32: 1e-20, f64: 1e-200 };

export function printHines(precision: Precision): string {
  const { float, bytes } = VECTORS[precision];
  const numbers = (write: (value: number) => string) => ({ one: write(1), negligible: write(NEGLIGIBLE[precision]) });
  const scalar = (value: number): string => `(${precision}.const ${value})`;
  const variants = [
    { name: 'solveOne', type: precision, float: precision, bytes, ...numbers(scalar) },
    { name: 'solveVector', type: 'v128', float, bytes: 16, ...numbers((value) => `(${float}.splat ${scalar(value)})`) },
  ];
  const functions = variants.map((parts) => fillTemplate(template, parts));
  return `(module (import "host" "memory" (memory 1 65536 shared))\n${functions.join('\n')})`;
}
