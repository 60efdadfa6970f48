import type { Slot } from '../../../core/mechanism/slots';
import type { ZonePlan } from '../../../core/neuron/zone-plan';

/**
 * Packs the slots that all lanes share for a uniform buffer, and the others and the recorded currents for `slotWords`.
 */
export function packEpochSlots(zones: ZonePlan[]) {
  const offsets = new Map<Slot, number>();
  const lengths = [0, 0];
  const sizeOf = ({ values }: Slot): [buffer: number, words: number] =>
    typeof values === 'number' ? [0, 1] : [1, values.length];
  const recordings = zones.map((zone): Slot => ({ type: 'float', values: zone.recordedCurrents }));
  for (const slot of [...zones.flatMap(({ slots }) => [...slots.values()]), ...recordings]) {
    const [buffer, words] = sizeOf(slot);
    offsets.set(slot, (lengths[buffer] += words) - words);
  }
  const [shared, varying] = lengths.map((length) => new Int32Array(4 * Math.ceil(length / 4)));
  for (const [slot, at] of offsets) {
    const words = typeof slot.values === 'number' ? shared : varying;
    (slot.type === 'int' ? words : new Float32Array(words.buffer)).set(
      typeof slot.values === 'number' ? [slot.values] : slot.values,
      at,
    );
  }
  return { shared, varying, offsets, recordings: recordings.map((slot) => offsets.get(slot) ?? 0) };
}
