import type { Slot } from '../../../core/mechanism/slots';
import type { PopulationPlan } from '../../../core/neuron/plan';

/** The slots that all lanes share lie in a uniform buffer, and the others, then the recorded currents, in `slotWords`. */
export function packUnitSlots(populations: PopulationPlan[]) {
  const places = new Map<Slot, number>();
  const lengths = [0, 0];
  const sizeOf = ({ values }: Slot): [buffer: number, words: number] =>
    typeof values === 'number' ? [0, 1] : [1, values.length];
  const series = populations.map((population): Slot => ({ type: 'float', values: population.recordedCurrents }));
  for (const slot of [...populations.flatMap(({ slots }) => [...slots.values()]), ...series]) {
    const [buffer, words] = sizeOf(slot);
    places.set(slot, (lengths[buffer] += words) - words);
  }
  const [shared, varying] = lengths.map((length) => new Int32Array(4 * Math.ceil(length / 4)));
  for (const [slot, at] of places) {
    const words = typeof slot.values === 'number' ? shared : varying;
    (slot.type === 'int' ? words : new Float32Array(words.buffer)).set(
      typeof slot.values === 'number' ? [slot.values] : slot.values,
      at,
    );
  }
  return { shared, varying, places, series: series.map((slot) => places.get(slot) ?? 0) };
}
