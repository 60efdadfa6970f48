/** Binds a cell's own channels, mechanisms and pool to the lanes of a zone. */
import { present } from '../../assert';
import { zip, type Values } from '../../experiment/scope';
import { bindChannel, channelReversal, reversalBounds } from '../../mechanism/builtin/channels';
import { CALCIUM_POOL, shellGain } from '../../mechanism/builtin/pool';
import { splitName, WEIGHT } from '../../mechanism/contract';
import type { Insertion } from '../../mechanism/insert';
import { ionOutputs } from '../../mechanism/ions';
import { compacted } from '../../mechanism/membrane';
import { bindNmodl, modelOfEntry } from '../../mechanism/nmodl/bind';
import type { CalciumPool, IonChannel } from '../../mechanism/schema';
import type { Quantity } from '../../schema/fields';
import type { Lanes } from '../lanes';
import { byRegion, layerOf, overlaid, shareWithin } from '../regions';
import type { CellMechanism, CellRegion } from '../schema';
import { ionsOfFiles } from '../nmodl-files';

const prefixed = (prefix: string): Insertion['prefixes'] => ({ outputs: prefix, states: prefix, slots: prefix });
const isAbove0 = (share: Values): Values => zip((value) => Number(value > 0), share);
const product = (a: Values, b: Values): Values => zip((x, y) => x * y, a, b);

const reversalOf = (lanes: Lanes, name: string, channel: IonChannel): Values =>
  overlaid(
    lanes,
    channelReversal(channel, lanes),
    layerOf(lanes, (region) => region.reversal?.get(name)),
  );

function channelInsertion(lanes: Lanes, name: string, channel: IonChannel, path: string): Insertion {
  const share = shareWithin(lanes, channel.regions);
  const gmax = product(
    byRegion(lanes, channel.gmax, (region) => region.gmax.get(name), share),
    share,
  );
  const bound = bindChannel(channel, { gmax, reversal: reversalOf(lanes, name, channel) }, path, lanes);
  return { ...bound, path, prefixes: prefixed(`${name}.`), here: isAbove0(share), scale: 1 };
}

function mechanismInsertion(lanes: Lanes, name: string, entry: CellMechanism, path: string): Insertion {
  const isPoint = modelOfEntry(entry).mechanism.kind === 'point';
  const share = isPoint ? lanes.mask({ ...entry, path }) : shareWithin(lanes, entry.regions);
  const regions = [...lanes.population.cell.regions.values()];
  const override = (parameter: string) => (region: CellRegion) => region.mechanisms?.get(name)?.get(parameter);
  const bound = bindNmodl(
    entry,
    lanes.scope,
    (own, parameter) => byRegion(lanes, own, override(parameter), share),
    (parameter) =>
      regions.flatMap((region) =>
        [region.from, region.to, override(parameter)(region)].flatMap((each) =>
          each && override(parameter)(region) ? each : [],
        ),
      ),
  );
  return {
    ...bound,
    valueOf: (parameter) => (parameter === splitName(WEIGHT.name)[1] ? 0 : bound.valueOf(parameter)),
    path,
    prefixes: prefixed(`${name}.`),
    here: isAbove0(share),
    // 1 pA on 1 um2 is 100 uA/cm2.
    scale: isPoint ? lanes.perArea(share, 100) : share,
  };
}

function poolInsertion(lanes: Lanes, pool: CalciumPool, path: string): Insertion {
  const here = isAbove0(shareWithin(lanes, pool.regions));
  type PoolKeys = Partial<Record<'rest' | 'tau' | 'depth' | 'gain' | 'initial', Quantity>>;
  const layered = (valueOf: (keys: PoolKeys, of: (quantity: Quantity) => Values) => Values | undefined): Values =>
    overlaid(
      lanes,
      present(
        valueOf(pool, (quantity) => lanes.within(quantity, here)),
        'a value of the pool',
      ),
      (region, used) => valueOf(region.calcium ?? {}, (quantity) => lanes.within(quantity, used())),
    );
  const rest = (): Values => layered((keys, of) => keys.rest && of(keys.rest));
  const values: Record<string, () => Values> = {
    rest,
    rate: () => layered(({ tau }, of) => tau && zip((time) => 1 / time, of(tau))),
    gain: () => layered(({ gain, depth }, of) => (gain ? of(gain) : depth && zip(shellGain, of(depth)))),
    initial: () =>
      overlaid(
        lanes,
        pool.initial ? lanes.within(pool.initial, here) : rest(),
        layerOf(lanes, (region) => region.calcium?.initial),
      ),
  };
  const prefixes = { outputs: '', states: '', slots: 'pool:' };
  return { mechanism: CALCIUM_POOL, valueOf: (parameter) => values[parameter](), path, prefixes, here, scale: 1 };
}

/** Binds the features that a zone has. Its ions come last, as mechanisms that only have outputs. */
export function cellInsertions(lanes: Lanes, features: Set<string>): Insertion[] {
  const { cell } = lanes.population;
  const path = `populations.${lanes.name}.cell`;
  const own = <Entry>(
    section: string,
    entries: Map<string, Entry>,
    insertion: (lanes: Lanes, name: string, entry: Entry, path: string) => Insertion,
  ) =>
    [...entries].flatMap(([name, entry]) =>
      features.has(`${section}.${name}`) ? insertion(lanes, name, entry, `${path}.${section}.${name}`) : [],
    );
  const ions = [...ionsOfFiles(lanes.scope.settings, lanes.name).keys()].map((ion): Insertion => ({
    mechanism: ionOutputs(ion),
    valueOf: () => 0,
    path,
    prefixes: { outputs: '', states: '', slots: `${ion}:` },
    here: 1,
    scale: 1,
  }));
  return [
    ...own('channels', cell.channels, channelInsertion),
    ...own('mechanisms', cell.mechanisms, mechanismInsertion),
    ...(cell.calcium && features.has('calcium') ? [poolInsertion(lanes, cell.calcium, `${path}.calcium`)] : []),
    ...ions,
  ];
}

/** Fills the slots `bound:N`, past which a coupled step does not take the voltage, and gives their number. */
export function planBounds(lanes: Lanes, features: Set<string>): number {
  const { channels, mechanisms } = lanes.population.cell;
  // The reversals of a file's currents are not known, and may lie beyond any bound.
  if (mechanisms.size > 0) return 0;
  const bounds = reversalBounds(
    [...channels].map(([name, channel]) => ({
      channel,
      reversal: reversalOf(lanes, name, channel),
      isHere: features.has(`channels.${name}`),
    })),
  );
  bounds.forEach((values, i) => lanes.slots.float(`bound:${i}`, compacted(values)));
  return bounds.length;
}
