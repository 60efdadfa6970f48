/** `npm run package` stages the files that this names, and adds the Electron to use. */
import { copyFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { FuseV1Options as Fuse, FuseVersion } from '@electron/fuses';

const FUSES = {
  version: FuseVersion.V1,
  // Apple's processors refuse a program that has changed since it was signed, and pull requests are not signed again.
  resetAdHocDarwinSignature: process.platform === 'darwin',
  [Fuse.RunAsNode]: false,
  [Fuse.EnableNodeOptionsEnvironmentVariable]: false,
  [Fuse.EnableNodeCliInspectArguments]: false,
  [Fuse.EnableEmbeddedAsarIntegrityValidation]: true,
  [Fuse.OnlyLoadAppFromAsar]: true,
  [Fuse.GrantFileProtocolExtraPrivileges]: false,
  // The app has no cookies, and with this macOS would ask for the keychain.
  [Fuse.EnableCookieEncryption]: false,
};

/** The `electronFuses` key would act after this hook, when on Linux Electron no longer has the app's name. */
async function afterPack(context) {
  const { appOutDir, electronPlatformName, packager } = context;
  const resources = packager.getResourcesDir(appOutDir);
  rmSync(join(resources, 'default_app.asar'), { force: true });
  if (electronPlatformName === 'darwin') {
    // Electron's licences come beside its bundle, and a dmg holds only the bundle.
    const { electronDist } = packager.config;
    copyFileSync(join(electronDist, 'LICENSE'), join(resources, 'LICENSE.electron.txt'));
    copyFileSync(join(electronDist, 'LICENSES.chromium.html'), join(resources, 'LICENSES.chromium.html'));
  }
  await packager.addElectronFuses(context, FUSES);
  if (electronPlatformName === 'linux') {
    // The deb puts `spikewave` on the PATH, and the AppImage starts it. So that is the command, which needs no display.
    renameSync(join(appOutDir, 'spikewave'), join(appOutDir, 'spikewave-window'));
    symlinkSync('resources/bin/spikewave', join(appOutDir, 'spikewave'));
  }
}

/** @type {import('electron-builder').Configuration} */
export default {
  appId: 'spikewave.workbench',
  productName: 'Spikewave',
  artifactName: '${name}-${version}-${os}-${arch}.${ext}',
  directories: { app: '../../out/stage/app', output: '../../dist', buildResources: '.' },
  extraResources: [{ from: '../../out/stage/resources', to: '.' }],
  // The staged app is bundled, so there are no packages to install, rebuild or collect.
  beforeBuild: () => false,
  afterPack,
  publish: null,
  icon: 'icon.svg',

  win: { target: 'nsis' },
  nsis: { oneClick: false, allowToChangeInstallationDirectory: true, differentialPackage: false },

  mac: {
    target: 'dmg',
    category: 'public.app-category.education',
    // With no certificate it is signed ad hoc.
    identity: process.env.CSC_LINK || process.env.CSC_NAME ? undefined : '-',
  },

  linux: {
    // tools/packaging/deb.js makes the deb.
    target: 'AppImage',
    executableName: 'spikewave',
    syncDesktopName: true,
    category: 'Science',
  },
  // This runtime needs no libfuse2, which recent systems lack.
  toolsets: { appimage: '1.0.3' },
};
