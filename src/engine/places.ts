/** Where the program keeps things on this machine. */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';

/** Measured costs, and the runtimes that set-up installs. */
export const cacheFolder = (): string => process.env.SPIKEWAVE_CACHE ?? envPaths('spikewave', { suffix: '' }).cache;

/** The software Vulkan drivers that set-up may have installed, fastest first. `root` holds package.json. */
export function softwareDrivers(root: string): string[] {
  const folders = [
    join(cacheFolder(), 'lavapipe/share/vulkan/icd.d'),
    join(cacheFolder(), 'electron'),
    join(root, 'node_modules/electron/dist'),
  ];
  return folders.filter(existsSync).flatMap((folder) =>
    readdirSync(folder)
      .filter((file) => /icd.*\.json$/.test(file))
      .map((file) => join(folder, file)),
  );
}
