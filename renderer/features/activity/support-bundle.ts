import { client } from '../../stores/client';
import { saveFile } from '../../stores/perform';

export async function saveSupportBundle(): Promise<void> {
  await saveFile('talaria-support.json', await client.call('support.bundle', {}));
}
