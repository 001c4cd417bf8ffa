// The library's own mounts do not fit a host of many servers: they depend on the host's working folder and leave
// files in it, bury a writable folder under a readable parent, and let a write to a hidden folder seem to succeed.
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isInside } from '#core/base/paths';
import { entryAt } from '../processes/find-program';
import { KEPT_NAMES } from './never-written';
import { foldersAbove, resolvePath, type ResolvedPath } from './paths';

const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/opt', '/sys', '/var/cache/fontconfig'],
  ...['/nix/store', '/run/current-system', '/home/linuxbrew/.linuxbrew'],
];
/** A server that runs as root owns these. */
const SECRETS_OF_ROOT = ['shadow', 'shadow-', 'gshadow', 'gshadow-', 'ssh', 'ssl/private'].map(
  (name) => `/etc/${name}`,
);

export interface FileView {
  read: ResolvedPath[];
  write: ResolvedPath[];
  hidden: string[];
  /** Existing paths in `write` that stay read-only. */
  kept: string[];
  cwd: ResolvedPath;
}

interface Layer {
  path: string;
  access: 'hidden' | 'read' | 'write';
}

export const systemFolders = (): ResolvedPath[] => SYSTEM.filter(existsSync).map(resolvePath);

const layerAt = (path: string, layers: Layer[]): Layer | undefined =>
  layers.findLast((layer) => isInside(path, layer.path));

const accessAt = (path: string, layers: Layer[]): Layer['access'] =>
  layerAt(path, layers)?.access ?? 'hidden';

/** Outermost first, and only those that change something. */
function layersOf({ read, write, hidden }: FileView): Layer[] {
  const secrets = [...hidden, ...(process.geteuid?.() === 0 ? SECRETS_OF_ROOT : [])].filter(existsSync);
  const wanted = [
    ...secrets.map((path): Layer => ({ path, access: 'hidden' })),
    ...write.map(({ real }): Layer => ({ path: real, access: 'write' })),
    ...read.map(({ real }): Layer => ({ path: real, access: 'read' })),
  ].sort((one, other) => one.path.length - other.path.length);
  const layers: Layer[] = [];
  for (const layer of wanted) {
    const around = accessAt(layer.path, layers);
    const changes = around !== layer.access && !(around === 'write' && layer.access === 'read');
    // A home that lies in `/tmp` must not take writes as the rest of it does.
    const isScratch = !layerAt(layer.path, layers) && isInside(dirname(layer.path), '/tmp');
    if (changes || (isScratch && entryAt(layer.path)?.isDirectory())) layers.push(layer);
  }
  return layers;
}

const bind = (flag: string, path: string): string[] => [flag, path, path];

/**
 * A folder above a kept path could be renamed and made anew, unless it is a mount point. But no file can be renamed
 * across one. So the mounts on a project's ordinary folders are covered again, which still holds them in place.
 */
function writableMounts(root: string, kept: string[]): string[] {
  const pins = (paths: string[]): string[] =>
    [...new Set(paths.flatMap((path) => foldersAbove(path).reverse()))]
      .filter((folder) => isInside(dirname(folder), root))
      .flatMap((folder) => bind('--bind', folder));
  const isOrdinary = (path: string): boolean => KEPT_NAMES.has(basename(path));
  const covered = pins(kept.filter(isOrdinary));
  return [
    ...(covered.length > 0 ? [...bind('--bind', root), ...covered] : []),
    ...bind('--bind', root),
    ...pins(kept.filter((path) => !isOrdinary(path))),
  ];
}

/** Bubblewrap's arguments for a root that holds nothing but `view` and an empty `/tmp`. `extra` adds to it. */
export function mountsOf(view: FileView, extra: string[]): string[] {
  const layers = layersOf(view);
  const allKept = new Set(view.kept);
  const kept = view.kept.filter((path) => !foldersAbove(path).some((folder) => allKept.has(folder)));
  const masks: string[] = [];

  const mounts = layers.flatMap(({ path, access }) => {
    if (access === 'read') return bind('--ro-bind', path);
    if (access === 'hidden') {
      if (!entryAt(path)?.isDirectory()) return ['--ro-bind', '/dev/null', path];
      masks.push(path);
      return ['--tmpfs', path];
    }
    return writableMounts(path, kept);
  });

  const links = [...view.read, ...view.write, view.cwd].flatMap((resolved) => resolved.links);
  const missingLinks = new Map(
    links.filter(({ path }) => accessAt(path, layers) === 'hidden').map(({ path, target }) => [path, target]),
  );
  return [
    ...['--tmpfs', '/tmp', ...mounts],
    ...kept.flatMap((path) => bind('--ro-bind', path)),
    ...[...missingLinks].flatMap(([path, target]) => ['--symlink', target, path]),
    ...(accessAt(view.cwd.real, layers) === 'hidden' ? ['--dir', view.cwd.real] : []),
    ...extra,
    ...masks.flatMap((path) => ['--remount-ro', path]),
  ];
}
