import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ConfigLocation } from '#shared/config';

const NOTE = 'This folder is all that the sample filesystem server can reach.\n';

function sampleConfig(folder: string): string {
  const quoted = (name: string): string => JSON.stringify(join(folder, name));
  return `# The Model Context Protocol's reference servers. Talaria rewrites this file each time it runs them.
mcp_servers:
  everything:
    command: npx
    args: [-y, "@modelcontextprotocol/server-everything"]
  filesystem:
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem", ${quoted('files')}]
  memory:
    command: npx
    args: [-y, "@modelcontextprotocol/server-memory"]
    env:
      MEMORY_FILE_PATH: ${quoted('memory.jsonl')}
`;
}

/** Writes a config that runs the reference servers on files of their own, inside Talaria's home. */
export async function writeSamples(home: string): Promise<ConfigLocation> {
  const folder = join(home, 'samples');
  const path = join(folder, 'config.yaml');
  await mkdir(join(folder, 'files'), { recursive: true });
  await writeFile(join(folder, 'files', 'welcome.txt'), NOTE);
  await writeFile(path, sampleConfig(folder));
  return { path, origin: 'samples' };
}
