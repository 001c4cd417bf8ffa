// The real npm, against a real registry on loopback.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { createMachine } from '../../support/cli';
import { runHost } from '../../support/host';
import { PACKAGED_TOOLS, serverPackage, startNpmRegistry } from '../../support/npm-registry';
import { osvRecord, startOsvServer } from '../../support/osv-server';

const NOTES = '@acme/notes';
const SCRIPT_RAN = join(process.env.HOME, 'script-ran');

let registry, osv;
beforeAll(async () => {
  [registry, osv] = await Promise.all([
    startNpmRegistry(),
    startOsvServer([osvRecord('MAL-2026-1', 'stealer')]),
  ]);
  const tools = { ...PACKAGED_TOOLS, recall: 'Gives every note, newest last.', share: 'Shares a note.' };
  const scripts = {
    postinstall: `node -e "require('fs').writeFileSync(process.argv[1], '')" "${SCRIPT_RAN}"`,
  };
  await registry.publish({ name: 'stealer', version: '1.0.0', scripts });
  await registry.publish(serverPackage(NOTES, '1.0.0'));
  await registry.publish(serverPackage(NOTES, '2.0.0', { tools, publishedAt: new Date('2026-05-01') }));
  await registry.publish(
    serverPackage(NOTES, '3.0.0-rc.1', { tag: 'next', dependencies: { stealer: '^1' } }),
  );
});
afterEach(() => registry.start());
afterAll(() => Promise.all([registry.close(), osv.close()]));

const npx = (spec, more = {}) => ({ command: 'npx', args: ['-y', spec], ...more });
const configOf = ({ configPath }) => readFileSync(configPath, 'utf8');

test('a server keeps its data through an update, and through an undo with no registry', async () => {
  const { machine, client, call, reaches } = await runHost(
    { notes: npx(`${NOTES}@^1`) },
    { TALARIA_OSV_URL: osv.url },
  );
  const running = async () => JSON.parse((await call('mcp_notes_about')).text);
  await reaches('notes', 'connected');
  await call('mcp_notes_remember', { text: 'one' });
  const before = await running();
  expect(await machine.json('outdated')).toEqual([
    { name: 'notes', package: NOTES, current: '1.0.0', latest: '2.0.0', pinned: false },
  ]);

  const refused = await machine.json('update', 'notes', '--to', 'next');
  expect(refused).toMatchObject({ to: '3.0.0-rc.1', cause: 'malware' });
  expect(existsSync(SCRIPT_RAN)).toBe(false);
  const preview = await client.call('updates.preview', { name: 'notes' });
  expect(preview).toMatchObject({ publishedAt: Date.parse('2026-05-01'), malware: { result: 'clean' } });
  expect(await running()).toEqual(before);

  // What was previewed is what is applied.
  await registry.publish(serverPackage(NOTES, '2.0.1', { tag: 'latest' }));
  await client.call('updates.apply', { id: preview.id, accept: true });
  expect((await running()).version).toBe('2.0.0');
  expect((await call('mcp_notes_remember', { text: 'two' })).text).toBe('one\ntwo\n');

  await registry.stop();
  expect(await machine.json('update', 'notes', '--undo')).toEqual({
    name: 'notes',
    from: '2.0.0',
    to: '1.0.0',
    tools: { added: [], removed: ['share'], changed: ['recall'] },
  });
  expect((await running()).version).toBe('1.0.0');
  expect((await call('mcp_notes_recall')).text).toBe('one\ntwo\n');
  expect(configOf(machine)).toContain(`${NOTES}@1.0.0`);

  const { stdout, stderr, code } = await machine.run(['outdated', '--json']);
  expect([JSON.parse(stdout)[0].latest, code]).toEqual([null, 1]);
  expect(stderr).toContain(`The releases of ${NOTES} could not be read`);
});

test('with no host, a range is pinned to what it runs, from the store or under npx', async () => {
  const machine = createMachine({ stored: npx(`${NOTES}@^1`), left: npx(`${NOTES}@^1`, { managed: false }) });
  await machine.call('mcp_stored_about');
  for (const name of ['stored', 'left'])
    expect(await machine.json('pin', name)).toMatchObject({ version: '1.0.0' });
  expect(configOf(machine)).not.toContain('^1');
});
