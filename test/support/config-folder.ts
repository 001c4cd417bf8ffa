import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that holds `files` and is removed when the test ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'talaria-config-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function configSources(overrides = {}) {
  return {
    env: {},
    userHome: '/home/user',
    loginShellEnv: async () => ({}),
    storedSecret: async () => undefined,
    home: '/talaria-home',
    gatewayPort: () => 7411,
    gatewayEndpoints: () => [{ host: '127.0.0.1', port: 7411 }],
    ...overrides,
  };
}
