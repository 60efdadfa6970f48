/** Finds the program's files on this machine. A `root` is the folder that holds package.json. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, sep } from 'node:path';
import envPaths from 'env-paths';

/** The cache folder holds measured costs, assembled kernels, and the runtimes that set-up installs. */
export const cacheFolder = (): string => process.env.SPIKEWAVE_CACHE ?? envPaths('spikewave', { suffix: '' }).cache;

/**
 * Finds Electron's folder. A packaged app's manifest names its executable, and otherwise Electron is a package or is
 * absent.
 */
function electronFolder(root: string): string[] {
  const manifest = join(root, 'package.json');
  try {
    const { window } = JSON.parse(readFileSync(manifest, 'utf8')) as { window?: string };
    if (window) return [dirname(join(root, window))];
    return [join(createRequire(manifest).resolve('electron/package.json'), '../dist')];
  } catch {
    return [];
  }
}

/** The software Vulkan drivers that set-up may have installed or Electron brings, fastest first. */
export function softwareDrivers(root: string): string[] {
  const folders = [
    join(cacheFolder(), 'lavapipe/share/vulkan/icd.d'),
    join(cacheFolder(), 'electron'),
    ...electronFolder(root),
  ];
  return folders.filter(existsSync).flatMap((folder) =>
    readdirSync(folder)
      .filter((file) => /icd.*\.json$/.test(file))
      .map((file) => join(folder, file)),
  );
}

/** The AppImage that this program runs from, if any. Its files are mounted only for as long as it runs. */
export function appImageOf(root: string): string | undefined {
  const { APPIMAGE, APPDIR } = process.env;
  // A terminal inside another AppImage has that one's variables.
  return APPDIR && root.startsWith(APPDIR + sep) ? APPIMAGE : undefined;
}
