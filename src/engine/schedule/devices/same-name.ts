/**
 * Dawn opens the first adapter whose name contains the one asked for. To reach another, its process must be given an
 * environment that hides the rest. Such a selection is believed only when the listing under it shows that it worked.
 */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { DeviceInfo } from '../../../core/messages';
import type { Adapter } from '../../backend/gpu/adapter';

/** Environment variables that hide all adapters but one from a process. */
export type AdapterEnvironment = Record<string, string>;

export interface Card {
  adapter: Adapter;
  /** The environment that the card's process needs, if the card's name is not enough to choose it. */
  selection?: AdapterEnvironment;
}

export interface Reachability {
  cards: Card[];
  unreachable: Adapter[];
}

export interface Selections {
  /** Each of these would leave a different adapter visible, if it has any effect. */
  each: AdapterEnvironment[];
  /** A selection that matches no adapter. If it hides any all the same, the other selections prove nothing. */
  control?: AdapterEnvironment;
}

const PCI = '/sys/bus/pci/devices';
/** The PCI class of display and 3D controllers. */
const DISPLAY = '0x03';

export const whyUnreachable = ({ name }: DeviceInfo): string =>
  `another adapter answers to the name "${name}", and ` +
  (process.platform === 'linux'
    ? "Mesa's device-select layer, which can tell cards apart, is missing, is too old, or found no further card"
    : 'this system offers no way to choose between them');

const answering = ({ backend, name }: Adapter, listed: Adapter[]): Adapter[] =>
  listed.filter((other) => other.backend === backend && other.name.includes(name));

/** Whether asking for this adapter's name can give no other adapter. */
export function isAlone(adapter: Adapter, listed: Adapter[]): boolean {
  const found = answering(adapter, listed);
  return found.length === 1 && found[0].name === adapter.name;
}

/** Looks for Mesa's device-select layer in the folders where the Vulkan loader looks for layers. */
function hasSelectLayer(): boolean {
  const { XDG_CONFIG_HOME, XDG_CONFIG_DIRS, XDG_DATA_HOME, XDG_DATA_DIRS } = process.env;
  return [
    XDG_CONFIG_HOME || join(homedir(), '.config'),
    XDG_CONFIG_DIRS || '/etc/xdg',
    '/etc',
    XDG_DATA_HOME || join(homedir(), '.local/share'),
    XDG_DATA_DIRS || '/usr/local/share:/usr/share',
  ]
    .flatMap((folders) => folders.split(delimiter))
    .some((folder) => existsSync(join(folder, 'vulkan/implicit_layer.d/VkLayer_MESA_device_select.json')));
}

/** Mesa's layer serves any maker's driver. With the `!` it shows only the card at this address. */
export const atAddress = (address: string): AdapterEnvironment => ({
  DRI_PRIME: `pci-${address.replace(/[:.]/g, '_')}!`,
});

/**
 * Cards are told apart by their PCI address alone, since two drivers may offer one card. Software adapters are told
 * apart by their driver.
 */
export function selectionsHere(software: boolean): Selections {
  if (software) {
    const drivers = (process.env.VK_DRIVER_FILES ?? process.env.VK_ICD_FILENAMES ?? '').split(delimiter);
    return { each: [...new Set(drivers)].map((file) => ({ VK_DRIVER_FILES: file, VK_ICD_FILENAMES: file })) };
  }
  if (!existsSync(PCI) || !hasSelectLayer()) return { each: [] };
  const cards = readdirSync(PCI).filter((address) =>
    readFileSync(join(PCI, address, 'class'), 'utf8').startsWith(DISPLAY),
  );
  return { each: cards.sort().map(atAddress), control: atAddress('ffff:ff:1f.7') };
}

/** Sorts adapters into those that can be opened and those that cannot. Nothing is listed again unless names clash. */
export async function tellApart(
  adapters: Adapter[],
  selectionsFor: (software: boolean) => Selections,
  listUnder: (selection: AdapterEnvironment) => Promise<Adapter[]>,
): Promise<Reachability> {
  const isFirst = (adapter: Adapter): boolean => answering(adapter, adapters)[0] === adapter;
  const chosen = new Map<Adapter, AdapterEnvironment>();
  for (const software of [false, true]) {
    const hidden = adapters.filter((adapter) => adapter.software === software && !isFirst(adapter));
    if (hidden.length === 0) continue;
    const { each, control } = selectionsFor(software);
    if (each.length < 2) continue;
    const list = (selection: AdapterEnvironment): Promise<Adapter[]> => listUnder(selection).catch(() => []);
    const [unchosen, ...listings] = await Promise.all([control ? list(control) : adapters, ...each.map(list)]);
    for (const adapter of hidden) {
      if (answering(adapter, unchosen).length !== answering(adapter, adapters).length) continue;
      const alike = answering(adapter, adapters).filter(({ name }) => name === adapter.name);
      const working = each.filter((_, i) => isAlone(adapter, listings[i]));
      // More selections than cards would mean that two of them lead to one card.
      if (working.length <= alike.length) working.forEach((selection, i) => chosen.set(alike[i], selection));
    }
  }
  const reachable = (adapter: Adapter): boolean => chosen.has(adapter) || isFirst(adapter);
  return {
    cards: adapters.filter(reachable).map((adapter) => ({ adapter, selection: chosen.get(adapter) })),
    unreachable: adapters.filter((adapter) => !reachable(adapter)),
  };
}
