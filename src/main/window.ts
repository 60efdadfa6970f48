/** The window, and the sandbox and security policy of its page. */
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { BrowserWindow, nativeTheme, protocol, screen, session } from 'electron';
import { preferences } from './remembered';

const SCHEME = 'spikewave';
export const PAGE = `${SCHEME}://app/index.html`;

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const TYPES = new Map(Object.entries({ '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' }));

/** Must be called before the app is ready. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

/** The page gets the built files and nothing else, which `file:` would not ensure. */
function servePage(folder: string): void {
  protocol.handle(SCHEME, async ({ url }) => {
    const { pathname } = new URL(url);
    const type = TYPES.get(extname(pathname));
    const body =
      type &&
      /^(\/assets)?\/[\w-]+\.\w+$/.test(pathname) &&
      (await readFile(join(folder, pathname), 'utf8').catch(() => undefined));
    if (!body) return new Response(null, { status: 404 });
    return new Response(body, {
      headers: { 'Content-Type': `${type}; charset=utf-8`, 'Content-Security-Policy': POLICY },
    });
  });
}

export function createWindow(root: string): BrowserWindow {
  servePage(join(root, 'out/renderer'));
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  session.defaultSession.setPermissionCheckHandler(() => false);
  nativeTheme.themeSource = preferences.read().theme;
  const workArea = screen.getPrimaryDisplay().workAreaSize;
  const window = new BrowserWindow({
    title: 'Spikewave',
    width: Math.min(1440, workArea.width),
    height: Math.min(930, workArea.height),
    minWidth: 1180,
    minHeight: 640,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#171a21' : '#f6f7f9',
    webPreferences: {
      preload: join(root, 'out/preload/index.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  window.webContents.on('will-navigate', (event) => event.preventDefault());
  return window;
}
