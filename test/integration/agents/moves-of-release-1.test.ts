import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { appRow, serversIn, setRights, stateOf } from '../../support/app-entries';
import { machineWithApps } from '../../support/app-files';

/** What release 1 wrote for `connect codex --move` and `connect gemini --move`, with its folder as /MACHINE. */
const MOVED = new URL('../../fixtures/files/moved-v1', import.meta.url);

function movedByRelease1() {
  const machine = machineWithApps([]);
  cpSync(MOVED, machine.folder, { recursive: true });
  for (const app of ['codex', 'gemini'])
    renameSync(join(machine.env.HOME, app), join(machine.env.HOME, `.${app}`));
  for (const file of readdirSync(machine.folder, { recursive: true, withFileTypes: true })) {
    const path = join(file.parentPath, file.name);
    if (file.isFile()) writeFileSync(path, readFileSync(path, 'utf8').replaceAll('/MACHINE', machine.folder));
  }
  const originalOf = (app: string) => {
    const folder = join(machine.home, 'app-backups', app);
    return readFileSync(join(folder, readdirSync(folder)[0], 'before'), 'utf8');
  };
  const originals = { codex: originalOf('codex'), gemini: originalOf('gemini') };
  return { machine, originals, servers: () => parse(readFileSync(machine.configPath, 'utf8')).mcp_servers };
}

test('disconnect knows the entries that release 1 added as unedited, and an edited one as edited', async () => {
  const { machine, originals } = movedByRelease1();
  await machine.json('set', 'pages', 'scope', 'project');
  for (const app of ['codex', 'gemini']) await machine.json('disconnect', app);
  expect([machine.file('codex').read(), serversIn(machine.configPath)]).toEqual([originals.codex, ['pages']]);
});

test('a server that another app is offered stays as it is, and the repaired app gets a copy with its guards', async () => {
  const { machine, originals, servers } = movedByRelease1();
  expect(await appRow('codex', machine)).toMatchObject({
    state: 'stale',
    reason: expect.stringMatching(/moved “notes” without/),
  });
  const [before, gemini] = [servers(), machine.file('gemini').read()];
  await setRights(machine, 'codex', { deny: ['mcp_notes_delete*'] });
  await machine.json('connect', 'codex');

  const copy = { ...before.notes, scope: 'session', inherit_env: true, timeout: 86_400, listed: false };
  expect(servers()).toEqual({ ...before, 'notes-2': copy });
  const { notes, wiki } = machine.file('codex').entries();
  expect([notes.args.at(-1), notes.env_vars, notes.url]).toEqual([
    '--server=notes-2',
    ['NOTES_TEAM'],
    undefined,
  ]);
  expect([wiki.url, machine.file('gemini').read()]).toEqual(['http://127.0.0.1:7411/mcp/wiki', gemini]);
  const { agents } = JSON.parse(readFileSync(join(machine.home, 'agents.json'), 'utf8'));
  expect(agents[0].deny).toEqual(['mcp_notes_delete*', 'mcp_notes_2_delete*']);
  expect(agents[0].direct).toEqual(['notes-2', 'wiki', 'notes']);
  expect([await stateOf('codex', machine), await stateOf('gemini', machine)]).toEqual(['connected', 'stale']);

  await machine.json('disconnect', 'codex');
  expect([machine.file('codex').read(), serversIn(machine.configPath)]).toEqual([originals.codex, ['pages']]);
});

test('a server that nobody else is offered gets its scope in place', async () => {
  const { machine, originals, servers } = movedByRelease1();
  await machine.json('disconnect', 'codex');
  await machine.json('connect', 'gemini');
  expect(servers()).toEqual({ pages: expect.objectContaining({ scope: 'session', inherit_env: true }) });
  expect(machine.file('gemini').read()).not.toContain('Bearer');
  await machine.json('disconnect', 'gemini');
  expect([machine.file('gemini').read(), serversIn(machine.configPath)]).toEqual([originals.gemini, []]);
});

test('the user may leave a server shared, and is not asked again', async () => {
  const { machine, servers } = movedByRelease1();
  const before = servers();
  await machine.json('connect', 'gemini', '--share', 'pages=machine');
  expect([await stateOf('gemini', machine), servers()]).toEqual(['connected', before]);
});
