import { mkdtempSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { failureOf } from '#shared/server';
import { eventually } from '../support/cli';
import { runHost } from '../support/host';
import { answerJson, serve, startScripted } from '../support/http-servers';
import { osvRecord, startOsvServer } from '../support/osv-server';
import { fixture } from '../support/servers';

const troubled = ({ view }, name) =>
  eventually(async () => expect(failureOf((await view(name)).status)).not.toBeNull());

test('other paths are tried only when asked, and the proposal keeps its variables', async () => {
  const site = await startScripted(({ path, message }, response) => {
    if (!path.startsWith('/api/mcp?')) return response.writeHead(404).end();
    return message?.method === 'tools/list' && answerJson(response, message.id, { result: { tools: [] } });
  });
  const host = await runHost(
    { web: { url: '${SITE}/docs?key=${KEY}' } },
    { SITE: `http://${site.host}`, KEY: 'k' },
  );
  await troubled(host, 'web');
  expect(new Set(site.requests.map(({ path }) => path))).toEqual(new Set(['/docs?key=k']));

  const found = await host.client.call('fixes.findEndpoint', { name: 'web' });
  expect(found).toEqual({ url: '${SITE}/api/mcp?key=${KEY}', tools: 0 });
  expect(readFileSync(host.machine.configPath, 'utf8')).toContain('/docs?');
});

test('a site with no endpoint gets no proposal', async () => {
  const { url } = await serve((_, response) => response.writeHead(404).end());
  const { client } = await runHost({ web: { url } });
  expect(await client.call('fixes.findEndpoint', { name: 'web' })).toBeNull();
});

test('a redirect is proposed without visiting it, and never with a secret written out', async () => {
  const other = await startScripted();
  const site = await serve(({ path }, response) =>
    response.writeHead(308, { location: `http://${other.host}${path.replace('/old/', '/new/')}` }).end(),
  );
  const host = await runHost(
    {
      same: { url: `http://${site.host}/\${TOKEN}/mcp` },
      moved: { url: `http://${site.host}/old/\${TOKEN}` },
    },
    { TOKEN: 'a-long-secret' },
  );
  const target = async (name) => {
    await troubled(host, name);
    return host.client.call('fixes.redirectTarget', { name });
  };
  expect(await target('same')).toBe(`http://${other.host}/\${TOKEN}/mcp`);
  await expect(target('moved')).rejects.toThrow('Edit “url”');
  expect(other.requests).toEqual([]);
});

async function blockedHost() {
  const osv = await startOsvServer([
    osvRecord('MAL-1', 'hacked', { versions: ['1.0.1'] }),
    osvRecord('MAL-2', 'evil'),
  ]);
  onTestFinished(osv.close);
  // Stands in for npx, so that nothing is downloaded.
  const command = join(mkdtempSync(join(tmpdir(), 'bin-')), 'npx');
  writeFileSync(command, `#!/bin/sh\nexec '${process.execPath}' '${fixture().args[0]}'\n`, { mode: 0o755 });
  const npx = (specifier) => ({ command, args: ['-y', specifier] });
  const servers = { loose: npx('hacked@latest'), pinned: npx('hacked@1.0.1'), evil: npx('evil') };
  return { osv, ...(await runHost(servers, { TALARIA_OSV_URL: osv.url })) };
}

test('a version is proposed only when OSV says that it is clean', async () => {
  const { osv, client, reaches } = await blockedHost();
  const { status } = await reaches('loose', 'blocked');
  expect(status.failure.nextStep.message).toMatch(/Pin a clean one.*allow the advisory/);
  const pin = (version) => client.call('fixes.pinnedArgs', { name: 'loose', advisory: 'MAL-1', version });

  expect(await pin('1.0.2')).toEqual(['-y', 'hacked@1.0.2']);
  await expect(pin('1.0.1')).rejects.toThrow('listed as malware (MAL-1)');
  for (const vague of ['latest', '^1.0.2', '1', '1.0.2 --x'])
    await expect(pin(vague)).rejects.toThrow('not an exact version');
  osv.override = (response) => response.writeHead(503).end();
  await expect(pin('1.0.3')).rejects.toThrow('OSV could not be asked');
});

test('an allowance is stored, spares no version known to be malware, and can be revoked', async () => {
  const { client, reaches, machine } = await blockedHost();
  await Promise.all(['loose', 'pinned', 'evil'].map((name) => reaches(name, 'blocked')));
  const allow = (name, advisory) => client.call('malware.allow', { name, advisory });
  await expect(allow('evil', 'MAL-2')).rejects.toThrow('nothing to pin or allow');
  await expect(allow('pinned', 'MAL-1')).rejects.toThrow('nothing to pin or allow');

  const allowance = await allow('loose', 'MAL-1');
  expect((await reaches('loose', 'connected')).malware.result).toBe('allowed');
  expect((await client.call('servers.test', { name: 'pinned' })).failure.cause).toBe('malware');
  expect(await client.call('malware.allowances', { name: 'loose' })).toEqual([allowance]);
  const file = join(machine.home, 'allowed-advisories.json');
  expect([JSON.parse(readFileSync(file, 'utf8')), statSync(file).mode & 0o777]).toEqual([
    { version: 1, allowed: [{ ecosystem: 'npm', name: 'hacked', advisory: 'MAL-1' }] },
    0o600,
  ]);

  await client.call('malware.revoke', allowance);
  await reaches('loose', 'blocked');

  writeFileSync(file, JSON.stringify({ version: 2, allowed: [allowance] }));
  expect((await client.call('servers.test', { name: 'loose' })).failure.cause).toBe('malware');
});
