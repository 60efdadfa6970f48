import type { Group } from '../../../core/neuron/plan';
import type { Slot } from '../../../core/mechanism/slots';

/** The slots that all lanes share lie in a uniform buffer, and the others, then the recorded currents, in `slotWords`. */
export function packUnitSlots(groups: Group[]) {
  const places = new Map<Slot, number>();
  const lengths = [0, 0];
  const sizeOf = ({ values }: Slot): [buffer: number, words: number] =>
    typeof values === 'number' ? [0, 1] : [1, values.length];
  const series = groups.map((group): Slot => ({ type: 'float', values: group.series }));
  for (const slot of [...groups.flatMap(({ slots }) => [...slots.values()]), ...series]) {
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
