/** A JSON file in the cache folder that holds measurements, with an entry for each machine and configuration. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from '../../system/paths';

/** Each node of a cluster may add an entry, so only the newest are kept. */
const MOST_ENTRIES = 256;

export const COSTS_FILE = 'costs.json';

export class CacheFile<Entry> {
  private readonly path: string;

  constructor(name: string) {
    this.path = join(cacheFolder(), name);
  }

  /** The file may have been damaged, so the caller checks what it gets. */
  get(key: string): Partial<Entry> | undefined {
    return this.readAll()[key] ?? undefined;
  }

  /** A cache that cannot be written only means measuring again next time. */
  async set(key: string, entry: Entry): Promise<void> {
    const others = Object.entries(this.readAll()).filter(([other]) => other !== key);
    const text = JSON.stringify(Object.fromEntries([...others, [key, entry] as const].slice(-MOST_ENTRIES)), null, 2);
    const { writeFile } = await import('atomically');
    await writeFile(this.path, text, { timeout: 0 }).catch(() => undefined);
  }

  readAll(): Record<string, Partial<Entry> | null | undefined> {
    try {
      return { ...(JSON.parse(readFileSync(this.path, 'utf8')) as Record<string, Partial<Entry>>) };
    } catch {
      return {};
    }
  }
}

/** Whether the kept costs tell of a hardware GPU, on any machine that shares the cache folder. */
export const hasSeenCard = (): boolean =>
  Object.values(new CacheFile<{ cards: number }>(COSTS_FILE).readAll()).some((entry) => entry?.cards);
