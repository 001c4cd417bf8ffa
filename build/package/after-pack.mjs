import { copyFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { FuseV1Options as Fuse, FuseVersion } from '@electron/fuses';

/**
 * Hardens the executable and, on Linux, puts the launcher in its place, so that the deb's link, the menu entry
 * and the AppImage all lead to the launcher. electron-builder's own fuse step would come too late for that.
 * @param {import('electron-builder').AfterPackContext} context
 */
export async function afterPack(context) {
  const { packager, appOutDir, electronPlatformName: platform } = context;
  await rm(join(packager.getResourcesDir(appOutDir), 'default_app.asar'), { force: true });
  await packager.addElectronFuses(context, {
    version: FuseVersion.V1,
    resetAdHocDarwinSignature: platform === 'darwin',
    // The commands, the bridge and the keychain helper all run on the app's own Node.
    [Fuse.RunAsNode]: true,
    [Fuse.EnableNodeOptionsEnvironmentVariable]: false,
    [Fuse.EnableNodeCliInspectArguments]: false,
    [Fuse.EnableEmbeddedAsarIntegrityValidation]: true,
    [Fuse.OnlyLoadAppFromAsar]: true,
    [Fuse.GrantFileProtocolExtraPrivileges]: false,
    // The window has no cookies, and a key for them would cost a keychain prompt.
    [Fuse.EnableCookieEncryption]: false,
  });
  if (platform !== 'linux') return;
  await rename(join(appOutDir, 'talaria'), join(appOutDir, 'talaria-app'));
  await copyFile(join(import.meta.dirname, 'launcher-linux.sh'), join(appOutDir, 'talaria'));
}
