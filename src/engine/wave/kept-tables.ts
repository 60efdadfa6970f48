/** Lets a block keep its table of sources, or of probes, through a change that leaves their taps as they are. */
import type { WavePlan } from '../../core/wave/plan';

type Lane = WavePlan['lanes'][number];

/**
 * `partsOf` lists all that a table takes from a lane. A plan's taps never change, so their identity says enough.
 * A block is known by its layout, which is its own.
 */
function keeper(partsOf: (lane: Lane) => unknown[]) {
  const last = new WeakMap<object, { parts: unknown[]; table: unknown }>();
  return <Table>({ lanes }: WavePlan, layout: object, make: () => Table): Table => {
    const parts = lanes.flatMap((lane) => [...partsOf(lane), 'end']);
    const known = last.get(layout);
    if (known?.parts.length === parts.length && parts.every((part, i) => part === known.parts[i]))
      return known.table as Table;
    const table = make();
    last.set(layout, { parts, table });
    return table;
  };
}

export const keptDrives = keeper(({ drives }) => drives.flatMap(({ taps, channel }) => [taps, channel]));
export const keptProbes = keeper(({ positions }) => positions);
