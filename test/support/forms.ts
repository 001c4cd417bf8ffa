import { readFileSync, writeFileSync } from 'node:fs';
import type { Page } from 'playwright';
import { expect } from 'vitest';
import { button } from './panel';
import { fixture } from './servers';

/** The lines of an entry that starts the fixture server, for a config written as text. */
export function fixtureLines(options = {}) {
  const { command, args } = fixture(options);
  return `    command: ${command}\n    args: ${JSON.stringify(args)}\n`;
}

export function configFile(path: string) {
  const read = () => readFileSync(path, 'utf8');
  return {
    read,
    becomes: (text: string) => expect.poll(read).toBe(text),
    editByHand: (from: string, to: string) => writeFileSync(path, read().replace(from, to)),
  };
}

/** The row of one config key in a server's form. */
export const keyRow = (page: Page, key: string) => page.getByRole('group', { name: key, exact: true });

export const toastWith = (page: Page, text: string) =>
  page.getByRole('region', { name: /F8/ }).getByRole('listitem').filter({ hasText: text });

export const undoToast = (page: Page, text: string) => button(toastWith(page, text), 'Undo').click();
