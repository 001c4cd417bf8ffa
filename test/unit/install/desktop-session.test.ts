import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hostEnvironment, rememberDesktopSession } from '#node/host/desktop-session';

test('a newer release’s note of the desktop is neither used nor replaced', () => {
  const home = mkdtempSync(join(tmpdir(), 'session-'));
  const [path, text] = [join(home, 'desktop-session.json'), '{"version": 2, "variables": {"DISPLAY": ":2"}}'];
  writeFileSync(path, text);
  rememberDesktopSession(home, { DISPLAY: ':1' });
  expect([readFileSync(path, 'utf8'), hostEnvironment(home, {}).DISPLAY]).toEqual([text, undefined]);
});
