import { realpathSync } from 'node:fs';
import { basename, join, sep } from 'node:path';

/** How this copy of Talaria came to be on the machine. */
export type Installation =
  /** A checkout or an npm package. `node` is unknown only in an app that no `talaria` command opened. */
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
const NODE_LINKS = ['/opt/homebrew/bin/node', '/usr/local/bin/node', '/home/linuxbrew/.linuxbrew/bin/node'];

export function findInstallation(
  { execPath, env, versions }: ProcessFacts = process,
  folder = join(import.meta.dirname, '../..'),
): Installation {
  if (basename(folder) !== 'app.asar')
    return { kind: 'node', folder, node: versions.electron ? env[NODE_VARIABLE] : lastingPath(execPath) };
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
  return links.find(leadsThere) ?? program;
}
