import { expect, test } from 'vitest';
import { suggestScope } from '../../../renderer/features/add-server/suggest-scope';

const line = (text, more) => ({ command: text.split(' ')[0], args: text.split(' ').slice(1), ...more });

test.each([
  [line('uvx mcp-server-git'), 'project'],
  [line('/usr/bin/node /srv/notes/dist/index.js'), 'project'],
  [line('cmd /c npx notes --url https://x.test/browser'), 'project'],
  [line('bash -c notes', { env: { PATH: '/usr/bin', JAVA_HOME: '/opt/java' } }), 'project'],
  [line('notes --no-browser --cache /tmp ${workspaceFolder}'), 'project'],
  [line('npx @playwright/mcp@latest --output-dir /srv/shots'), 'session'],
  [line('npx chrome-devtools-mcp'), 'session'],
  [line('npx @wonderwhy-er/desktop-commander'), 'session'],
  [line('uvx mcp-shell-server'), 'session'],
  [line('npx server-filesystem /home/me/chrome'), 'machine'],
  [line('npx server-filesystem C:\\Data'), 'machine'],
  [line('npx server-filesystem ~/.config'), 'machine'],
  [line('notes --root=${userHome}/notes'), 'machine'],
  [line('docker run -i --mount type=bind,src=/srv/a,dst=/a notes'), 'machine'],
  [line('notes', { env: { VAULT: '/srv/vault' } }), 'machine'],
  [line('notes', { cwd: '/srv/shop' }), 'machine'],
  [line('notes', { scope: 'machine' }), 'machine'],
  [line('notes', { shared: false }), 'session'],
  [{ url: 'https://browser.test/mcp' }, 'machine'],
  [{ url: 'https://x.test/mcp', headers: { Folder: '${workspaceFolder}' } }, 'project'],
])('%j is given the scope %s', (entry, scope) => expect(suggestScope('x', entry)).toBe(scope));
