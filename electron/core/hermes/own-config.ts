import { join } from 'node:path';
import { ConfigEditor } from '#core/editing/config-editor';
import { ownConfigPath } from '#core/config/locate';
import { AppDocument } from '#core/apps/connect/app-document';
import type { ConnectParts } from '#core/apps/connect/parts';

/** Talaria's own config, whether or not it is in use. It has the form of Hermes's. */
export async function openOwnConfig(
  hermes: AppDocument,
  { services: { home, clock } }: ConnectParts,
): Promise<{ own: AppDocument; save: (text: string) => Promise<unknown> }> {
  const path = ownConfigPath(home);
  const editor = new ConfigEditor({ path, backupsFolder: join(home, 'backups'), clock });
  const { text, version } = await editor.read();
  return {
    own: new AppDocument(hermes.app, path, text),
    save: (next) => editor.replaceText({ base: version, text: next }),
  };
}
