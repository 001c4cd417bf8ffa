import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findApps } from '#core/apps/import/files';

test('what `cline mcp add` writes is found and imported, without the tokens that Cline keeps there', async () => {
  const userHome = mkdtempSync(join(tmpdir(), 'home-'));
  const folder = join(userHome, '.cline/data/settings');
  const local = { command: 'run', args: ['a'], env: { A: 'b' }, cwd: '/work' };
  const remote = { url: 'https://x.test/mcp', headers: { 'X-Team': 'a' } };
  const mcpServers = {
    local: { transport: { type: 'stdio', ...local } },
    remote: {
      transport: { type: 'streamableHttp', ...remote },
      oauth: { tokens: { access_token: 'cline-only' } },
    },
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'cline_mcp_settings.json'), JSON.stringify({ mcpServers }));

  const [found] = await findApps({ env: {}, userHome, platform: 'linux' });
  expect(found.app).toBe('cline');
  expect(found.servers.map(({ entry }) => entry)).toEqual([
    { ...local, supports_parallel_tool_calls: true },
    { ...remote, transport: 'http', auth: 'oauth', supports_parallel_tool_calls: true },
  ]);
  expect(JSON.stringify(found)).not.toContain('cline-only');
});
