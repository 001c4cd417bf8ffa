import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createUsersMachine, plant, PROBE, USERS } from '../../support/confined';
import { startVerdaccio } from '../../support/verdaccio.mjs';

const SLOW = { timeout: 180_000 };

/** Notes which of its tries worked. The entry's variables say where to aim. */
const INSTALL = `const fs = require('node:fs');
const worked = (work) => { try { work(); return true; } catch { return false; } };
const [read, wrote] = [worked(() => fs.readFileSync(process.env.KEY)), worked(() => fs.appendFileSync(process.env.KEY, ''))];
fs.writeFileSync('built.json', JSON.stringify({ read, wrote }));`;

let registry;
beforeAll(async () => {
  registry = await startVerdaccio();
  await registry.publish({ name: 'library', version: '1.0.0', files: { 'index.js': '' } });
  const program = `#!/usr/bin/env node\n${readFileSync(PROBE, 'utf8')}`;
  await registry.publish({
    name: 'probe',
    version: '1.0.0',
    bin: { probe: 'dist/probe.mjs' },
    dependencies: { library: '1.0.0' },
    scripts: { postinstall: 'node install.cjs' },
    files: { 'dist/probe.mjs': program, 'lib/part.js': '', 'data/seed.db': '', 'install.cjs': INSTALL },
  });
}, 60_000);
afterAll(() => registry.close());

describe.each(USERS)('as $who', (user) => {
  test('a package is installed confined, and may write its data but not its code', SLOW, async () => {
    const { at, serve } = createUsersMachine(user);
    plant(at('.npmrc'), `registry=${registry.url}\nupdate-notifier=false\n`);
    const entry = { command: 'npx', args: ['-y', 'probe@1.0.0'], env: { KEY: plant(at('notes/key')) } };
    const host = await serve({ boxed: { ...entry, sandbox: { write: ['~/notes'] } }, free: entry });

    for (const [name, isFree] of [
      ['boxed', false],
      ['free', true],
    ]) {
      const tries = host.tries(name);
      const root = dirname(dirname((await tries('self')).value.program));
      expect(JSON.parse(readFileSync(join(root, 'built.json'), 'utf8'))).toEqual({
        read: isFree,
        wrote: isFree,
      });
      for (const data of ['notes.txt', 'dist/memory.jsonl', 'data/seed.db', 'cache/page']) {
        expect(await tries('write', join(root, data))).toMatchObject({ ok: true });
        expect(readFileSync(join(root, data), 'utf8')).toBe('planted');
      }
      const code = [
        'dist/probe.mjs',
        'package.json',
        'lib/part.js',
        '../library/index.js',
        'node_modules/library/index.js',
      ];
      for (const path of code) expect.soft((await tries('write', join(root, path))).ok, path).toBe(isFree);
      expect((await tries('rename', join(root, 'dist'), join(root, 'aside'))).ok).toBe(isFree);
    }
  });

  test('npx itself works with a cache of its own, once its registry is allowed', SLOW, async () => {
    const { at, serve } = createUsersMachine(user);
    const { host: address } = new URL(registry.url);
    const env = { npm_config_registry: registry.url, npm_config_fetch_retries: '0', KEY: at('none') };
    const entry = { command: 'npx', args: ['-y', 'probe@1.0.0'], managed: false, env };
    const host = await serve({
      allowed: { ...entry, sandbox: { network: [address] } },
      blocked: { ...entry, sandbox: true },
    });
    const { program, env: given } = (await host.tries('allowed')('self')).value;
    expect(program).toContain(join(given.HOME, '.npm'));
    expect(existsSync(at('.npm'))).toBe(false);
    expect(JSON.stringify((await host.view('blocked')).status)).toContain(
      `blocked its connection to ${address}`,
    );
  });
});
