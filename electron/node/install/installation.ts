import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { basename, join, sep } from 'node:path';

/** How this copy of Talaria came to be on the machine. */
export type Installation =
  /** A checkout or an npm package. `node` is unknown only in an app that no `talaria` command opened, and that finds none. */
  | { kind: 'node'; folder: string; node: string | undefined }
  | { kind: 'packaged'; folder: string }
  /** Its inner paths change at each start, so only the image itself can be run again. */
  | { kind: 'appimage'; image: string };

export type ProcessFacts = Pick<NodeJS.Process, 'execPath' | 'env' | 'platform'> & {
  versions: { electron?: string };
};

/** Tells the app which Node runs the command, since its own executable is Electron. */
export const NODE_VARIABLE = 'TALARIA_NODE';

/** Package managers keep these pointing at the current Node, whose real path holds its version. */
const NODE_LINKS = [
  '/opt/homebrew/bin/node',
  '/usr/local/bin/node',
  '/home/linuxbrew/.linuxbrew/bin/node',
  '/snap/node/current/bin/node',
];
/** `require` of an ES module came with 20.19, the oldest Node that Talaria runs on. */
const ASK_NODE = 'process.features.require_module ? process.execPath : ""';
const ASK_PATIENCE_MS = 5000;

const nodesFound = new Map<string | undefined, string | undefined>();

/** Asked where it lies, because what PATH holds may be a version manager's shim. */
function nodeOnPath(env: NodeJS.ProcessEnv): string | undefined {
  if (!nodesFound.has(env.PATH)) {
    const options = { env, encoding: 'utf8', timeout: ASK_PATIENCE_MS, windowsHide: true } as const;
    const { status, stdout } = spawnSync('node', ['--print', ASK_NODE], options);
    const path = status === 0 ? stdout.trim() : '';
    nodesFound.set(env.PATH, path ? lastingPath(path) : undefined);
  }
  return nodesFound.get(env.PATH);
}

export function findInstallation(
  { execPath, env, versions }: ProcessFacts = process,
  folder = join(import.meta.dirname, '../..'),
): Installation {
  if (basename(folder) !== 'app.asar') {
    // Electron could serve as Node, but lies in a folder that is named after its version.
    const node = versions.electron ? (env[NODE_VARIABLE] ?? nodeOnPath(env)) : lastingPath(execPath);
    return { kind: 'node', folder, node };
  }
  // An editor that is itself an AppImage passes both variables on to whatever it starts.
  const { APPIMAGE: image, APPDIR: mount } = env;
  return image && mount && execPath.startsWith(mount + sep)
    ? { kind: 'appimage', image }
    : { kind: 'packaged', folder };
}

export function lastingPath(program: string, links = NODE_LINKS): string {
  const leadsThere = (link: string): boolean => {
    try {
      return realpathSync(link) === program;
    } catch {
      return false;
    }
  };
  // Homebrew links a Node of an older line, such as node@22, only under `opt`.
  const keg = program.replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/');
  return [...links, keg].find(leadsThere) ?? program;
}
