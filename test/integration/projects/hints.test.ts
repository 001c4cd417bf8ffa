import { expect, test } from 'vitest';
import { createMachine } from '../../support/cli';
import { createProject } from '../../support/projects';
import { fixture } from '../../support/servers';

test('a typo or a misplaced option is answered with what was probably meant', async () => {
  const machine = createMachine({ notes: fixture() });
  const said = async (...args: string[]) => (await machine.run(args)).stderr;
  expect(await said('stauts')).toContain('Did you mean status?');
  expect(await said('call', 'mcp_notes_ecko')).toContain('Did you mean mcp_notes_echo?');
  // With no host, only a name that has a server's prefix gets that server listed.
  await machine.serve();
  await machine.call('mcp_notes_pid');
  expect(await said('call', 'pid')).toContain('Did you mean mcp_notes_pid?');
  expect(await said('call', 'weather')).toMatch(/see their names\.\n$/);
  expect((await machine.run(['check'])).stdout).toContain('\n  notes\n');
  expect(await said('add', 'late', '--', 'node', '--scope', 'project')).toContain('options go before --');
  const rules = await said('agents', 'add', 'bot', '--deny', 'crash,notes_*,*_hang,mcp_notes_env,m*');
  expect(rules.match(/(?<=The rule “).*?(?=”)/g)).toEqual(['crash', 'notes_*']);
}, 120_000);

test('in a project, commands point to its file, and say when an edit has trusted it', async () => {
  const machine = createMachine({ notes: fixture() });
  const shop = createProject(machine.folder, 'shop');
  const said = async (...args: string[]) => (await machine.run(args, '', shop.path)).stderr;
  expect(await said('add', 'db', '--project', '.', '--', 'node')).toMatch(/also trusted.*\.npmrc.*untrust/);
  expect(await said('add', 'other', '--project', '.', '--', 'node')).toBe('');
  expect(await said('disable', 'db')).toContain('add: --project .');
  expect(await said('remove', 'notes', '--project', '.')).toContain('leave --project out');
  expect(await said('check')).toContain('talaria check --project .');
}, 120_000);

test('status says what to do about an open breaker, and warns only of the project that it is run in', async () => {
  const machine = createMachine({
    slow: fixture({}, { scope: 'project', timeout: 1, circuit_breaker: { threshold: 1 } }),
  });
  const shop = createProject(machine.folder, 'shop', { db: fixture() });
  await machine.serve();
  await machine.run(['call', 'mcp_slow_pid'], '', shop.path);
  await machine.run(['call', 'mcp_slow_hang'], '', shop.path);
  const { stdout, stderr } = await machine.run(['status'], '', shop.path);
  expect(stdout).toMatch(/slow in \S+shop: Calls are refused.*\n.*talaria reset slow/);
  expect(stderr.match(/until you trust/g)).toHaveLength(1);
  expect((await machine.run(['status'])).stderr).toBe('');
}, 120_000);
