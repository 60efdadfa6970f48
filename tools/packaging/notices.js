/** The text of THIRD-PARTY-NOTICES.md, from the lists that Vite leaves beside each bundle. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { NODE_BUNDLE, WINDOW_BUNDLE } from '../../scripts/setup/bundles.js';
import { parseJson } from '../../scripts/setup/files.js';
import { ROOT } from '../../scripts/setup/places.js';
import { SetupError } from '../../scripts/setup/report.js';

/** @typedef {{ name: string, identifier?: string, text?: string }} Bundled */

export const NOTICES_FILE = 'THIRD-PARTY-NOTICES.md';

const HEAD = `# Third-party notices

\`npm run notices\` writes this file from the built bundles.

A packaged app also carries these programs whole, each with its own licence.

| Program | Its licence, in the app |
|---|---|
| Electron and Chromium | \`LICENSE.electron.txt\` and \`LICENSES.chromium.html\` |
| Node.js | \`engine/LICENSE.node.txt\`, among the resources |
| Dawn, in the \`webgpu\` package | \`engine/node_modules/webgpu/LICENSE.md\` |
| The DirectX shader compiler, on Windows | Beside \`dawn.node\`, in that package |

The packages below are compiled into Spikewave's own files.

Mediabunny is used unchanged, under the Mozilla Public License 2.0. Its source is at https://github.com/Vanilagy/mediabunny.
`;

/** @param {string[]} path */
const read = (...path) => readFileSync(join(ROOT, ...path), 'utf8');

/**
 * A package with no licence file may end its README with the text.
 * @param {Bundled} bundled
 */
function licenceOf({ name, text }) {
  const found = text ?? /^#+ licen[cs]e\s+([^]*)/im.exec(read('node_modules', name, 'README.md'))?.[1];
  if (!found) throw new SetupError(`The package ${name} is bundled, and gives no text for its licence.`);
  return found.replaceAll('\r\n', '\n').trim();
}

/** One for each bundled package, by name. */
export function noticeSections() {
  const all = [...NODE_BUNDLE.outputs, ...WINDOW_BUNDLE.outputs].flatMap(
    (folder) => /** @type {Bundled[]} */ (parseJson(read(folder, 'bundled.json'))),
  );
  const sections = all.map(
    (each) => `## ${each.name} (${each.identifier ?? 'see below'})\n\n~~~text\n${licenceOf(each)}\n~~~\n`,
  );
  return [...new Set(sections)].sort();
}

export const notices = () => [HEAD, ...noticeSections()].join('\n');
