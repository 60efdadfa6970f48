/**
 * Makes the deb with Debian's own dpkg-deb, so that it needs no download, as electron-builder's fpm does.
 * It has no install scripts: dpkg owns, and so removes, all that it puts on a system.
 */
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseJson } from '../../scripts/setup/files.js';
import { ROOT } from '../../scripts/setup/places.js';
import { quietly } from '../../scripts/setup/processes.js';
import { say } from '../../scripts/setup/report.js';

const APP = 'opt/Spikewave';
const UNPACKED = process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`;

/** Not from dpkg-shlibdeps, which would tie the deb to the release that made it. GTK brings Electron's other needs. */
const DEPENDS = [
  'libc6 (>= 2.28)',
  'libstdc++6',
  'libgtk-3-0t64 | libgtk-3-0',
  'libnss3',
  'libasound2t64 | libasound2',
  'libgbm1',
  'libudev1',
  'libvulkan1',
];
/** The fallback Electron's WebGL is Debian 12's ANGLE. */
const FALLBACK_DEPENDS = ['libxnvctrl0', 'libgl1'];
const RECOMMENDS = ['libgl1', 'xdg-utils'];

/**
 * @param {string} tree
 * @param {string} unpacked
 */
function layOut(tree, unpacked) {
  cpSync(unpacked, join(tree, APP), { recursive: true, verbatimSymlinks: true });
  cpSync(join(ROOT, 'tools/packaging/spikewave.desktop'), join(tree, 'usr/share/applications/spikewave.desktop'));
  cpSync(join(ROOT, 'tools/packaging/icon.svg'), join(tree, 'usr/share/icons/hicolor/scalable/apps/spikewave.svg'));
  cpSync(join(ROOT, 'LICENSE'), join(tree, 'usr/share/doc/spikewave/copyright'));
  const command = join(tree, 'usr/bin/spikewave');
  mkdirSync(dirname(command));
  symlinkSync(`/${APP}/spikewave`, command);
  mkdirSync(join(tree, 'DEBIAN'));
}

/**
 * Gives every path a mode that does not depend on the packager's umask.
 * @param {string} tree
 * @returns {{ path: string, size: number }[]} The plain files.
 */
function setModes(tree) {
  const files = [];
  for (const path of ['.', ...readdirSync(tree, { recursive: true, encoding: 'utf8' }).sort()]) {
    const entry = lstatSync(join(tree, path));
    if (entry.isSymbolicLink()) continue;
    chmodSync(join(tree, path), entry.mode & 0o100 ? 0o755 : 0o644);
    if (entry.isFile()) files.push({ path, size: entry.size });
  }
  // Chromium's sandbox turns to this where users may not create namespaces, as on Ubuntu 24.04.
  chmodSync(join(tree, APP, 'chrome-sandbox'), 0o4755);
  return files;
}

/**
 * @param {string} dist It holds the unpacked app, and gets the deb.
 * @param {import('../../scripts/setup/electron.js').Electron} electron The one that the app holds.
 * @returns {Promise<string>} The deb's path.
 */
export async function makeDeb(dist, { fallback }) {
  const { name, version, description, author } = /** @type {Record<string, string>} */ (
    parseJson(readFileSync(join(ROOT, 'package.json'), 'utf8'))
  );
  const architecture = (await quietly('Asking for the architecture', ['dpkg', '--print-architecture'])).trim();
  const deb = join(dist, `${name}-${version}-linux-${architecture}.deb`);
  const tree = join(ROOT, 'out/stage/deb');
  say('Making the deb...');
  rmSync(tree, { recursive: true, force: true });
  try {
    layOut(tree, join(dist, UNPACKED));
    const files = setModes(tree);
    const control = [
      `Package: ${name}`,
      // To dpkg, it is a tilde that puts a prerelease before its release.
      `Version: ${version.replace('-', '~')}`,
      `Architecture: ${architecture}`,
      `Maintainer: ${author}`,
      `Installed-Size: ${files.reduce((sum, { size }) => sum + Math.ceil(size / 1024), 0)}`,
      `Depends: ${[...DEPENDS, ...(fallback ? FALLBACK_DEPENDS : [])].join(', ')}`,
      `Recommends: ${RECOMMENDS.join(', ')}`,
      'Section: science',
      'Priority: optional',
      'Description: workbench for Hodgkin-Huxley neurons and acoustic waves',
      ` ${description}.`,
    ];
    const md5 = (/** @type {string} */ path) =>
      createHash('md5')
        .update(readFileSync(join(tree, path)))
        .digest('hex');
    const md5sums = files.map(({ path }) => `${md5(path)}  ${path}`);
    for (const [file, lines] of Object.entries({ control, md5sums })) {
      writeFileSync(join(tree, 'DEBIAN', file), `${lines.join('\n')}\n`);
      chmodSync(join(tree, 'DEBIAN', file), 0o644);
    }
    // Ubuntu's default is zstd, which Debian reads only since 12.
    await quietly('Making the deb', ['dpkg-deb', '--root-owner-group', '-Zxz', '--build', tree, deb]);
  } finally {
    rmSync(tree, { recursive: true, force: true });
  }
  return deb;
}
