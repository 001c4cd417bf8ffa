import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';

/** A repository's folder. With `servers` it has a project file: its text, or its `mcp_servers`. */
export function createProject(parent: string, name: string, servers?: object | string) {
  mkdirSync(join(parent, name, '.git'), { recursive: true });
  return projectAt(join(parent, name), servers);
}

export function projectAt(folder: string, servers?: object | string) {
  const path = realpathSync(folder);
  const file = join(path, '.talaria.yaml');
  const write = (content: object | string) =>
    writeFileSync(
      file,
      typeof content === 'string' ? content : stringify({ mcp_servers: content }, { lineWidth: 0 }),
    );
  const read = () => readFileSync(file, 'utf8');
  if (servers !== undefined) write(servers);
  return {
    path,
    file,
    write,
    read,
    editByHand: (from: string, to: string) => write(read().replace(from, to)),
    writeEnv: (text: string) => writeFileSync(join(path, '.env'), text),
  };
}
