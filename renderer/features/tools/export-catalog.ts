import type { ExportFormat } from '#shared/catalog';
import { client } from '../../stores/client';
import { saveFile } from '../../stores/perform';

export async function exportCatalog(format: ExportFormat, folder?: string): Promise<void> {
  const definitions = await client.call('catalog.export', { format, folder });
  await saveFile(`tools.${format}.json`, `${JSON.stringify(definitions, null, 2)}\n`);
}
