import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SANDBOX_PACKAGES } from '../setup/system-packages.mjs';
import { afterPack } from './after-pack.mjs';

const { platform, arch, env } = process;
const LICENCES = 'THIRD-PARTY-LICENSES.md';
const NATIVE = 'node_modules/{keytar,@github/keytar,@photostructure/sqlite}';

/**
 * electron-builder's settings for this machine's system and processor.
 * @param {string} runtime the folder of an unpacked Electron release
 * @returns {import('electron-builder').Configuration}
 */
export function builderConfig(runtime) {
  return {
    appId: 'app.talaria',
    artifactName: '${productName}-${version}-${os}-${arch}.${ext}',
    directories: { buildResources: 'build/package' },
    icon: 'build/icons/app-1024.png',
    electronDist: runtime,
    electronVersion: readFileSync(join(runtime, 'version'), 'utf8').trim(),
    electronLanguages: ['en', 'en-US', 'zh-CN', 'zh_CN'],
    // A deb has to name a home page, which only the repository that releases it knows.
    extraMetadata: env.GITHUB_REPOSITORY
      ? { homepage: `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}` }
      : {},

    // The native packages carry binaries that serve every version of Node and Electron.
    npmRebuild: false,
    files: [
      'out/**',
      `!out/main/vendor/seccomp/${platform === 'linux' ? `!(${arch})` : '*'}`,
      '!node_modules/node-addon-api',
      `!${NATIVE}/{build,src,script,scripts}`,
      `!${NATIVE}/dist/*.{map,d.cts,d.mts}`,
      `!${NATIVE}/prebuilds/!(${platform}-${arch})`,
      `!${NATIVE}/prebuilds/*/*.musl.node`,
    ],
    asarUnpack: ['**/*.node', 'out/main/vendor/**'],
    extraResources: [
      { from: 'LICENSE', to: 'licenses/talaria.txt' },
      { from: `out/main/${LICENCES}`, to: 'licenses/host-libraries.md' },
      { from: `out/renderer/${LICENCES}`, to: 'licenses/window-libraries.md' },
      { from: 'docs/config.schema.json', to: 'config.schema.json' },
    ],
    afterPack,
    publish: null,

    linux: {
      target: ['dir', 'tar.gz'],
      executableName: 'talaria',
      executableArgs: ['--desktop'],
      category: 'Development',
      maintainer: 'The Talaria contributors',
      syncDesktopName: true,
    },
    deb: {
      appArmorProfile: 'build/package/apparmor-profile',
      // Named here, they add to electron-builder's list. `depends` would replace it.
      fpm: Object.keys(SANDBOX_PACKAGES).flatMap((name) => ['--depends', name]),
    },
    // electron-builder would otherwise add --no-sandbox.
    appImage: { executableArgs: ['--desktop'] },
    mac: {
      target: ['dmg', 'zip'],
      category: 'public.app-category.developer-tools',
      extraResources: [{ from: 'build/package/launcher-mac.sh', to: 'bin/talaria' }],
    },
    win: {
      target: ['nsis', 'zip'],
      // In a folder of its own, because beside Talaria.exe the name `talaria` would find that first.
      extraFiles: [{ from: 'build/package/launcher-windows.cmd', to: 'bin/talaria.cmd' }],
    },
  };
}
