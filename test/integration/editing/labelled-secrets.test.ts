import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { labelledEntries } from '../../fixtures/labelled-entries';
import { createMachine } from '../../support/cli';

const { entries, values } = labelledEntries();
const harmless = values.filter(({ secrets }) => secrets.length === 0);
const placeOf = ({ server, path }) => [server, ...path].join('.');
const valueIn = (servers, { server, path }) => path.reduce((inner, step) => inner?.[step], servers[server]);
const secretsIn = (text) =>
  values.filter(({ secrets }) => secrets.some((secret) => text.includes(secret))).map(placeOf);

async function imported(...options) {
  const machine = createMachine({});
  const file = join(machine.folder, 'mcp.json');
  const switchedOff = Object.entries(entries).map(([name, entry]) => [name, { ...entry, disabled: true }]);
  writeFileSync(file, JSON.stringify({ mcpServers: Object.fromEntries(switchedOff) }));
  const { servers } = await machine.json('import', file, ...options);
  expect(Object.keys(servers)).toHaveLength(100);
  return { machine, shown: servers, written: readFileSync(machine.configPath, 'utf8') };
}

test('import moves every secret of 100 entries, and hides at most 2% of the harmless values', async () => {
  const { shown, written } = await imported('--move-secrets');
  const saved = parse(written).mcp_servers;
  const hidden = harmless.filter((value) =>
    [shown, saved].some((servers) => valueIn(servers, value) !== value.text),
  );
  expect(secretsIn(written)).toEqual([]);
  expect(secretsIn(JSON.stringify(shown))).toEqual([]);
  expect(hidden.length, hidden.map(placeOf).join(' ')).toBeLessThanOrEqual(harmless.length * 0.02);
}, 120_000);

test('the support bundle holds none of them, although the config does', async () => {
  const { machine, written } = await imported();
  expect(secretsIn(written)).toHaveLength(values.length - harmless.length);
  const path = join(machine.folder, 'bundle.json');
  await machine.run(['support-bundle', path]);
  expect(secretsIn(readFileSync(path, 'utf8'))).toEqual([]);
}, 120_000);
