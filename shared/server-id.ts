/** A server of the user's config goes by its name. A project's own adds its folder, as it may share that name. */
export const serverId = (name: string, project: string | null): string =>
  project === null ? name : `${name}@${project}`;

const OF_A_PROJECT = /^(.+?)@((?:\/|[A-Za-z]:\\|\\\\).*)$/s;

export function parseServerId(id: string): { name: string; project: string | null } {
  const [, name = id, project = null] = OF_A_PROJECT.exec(id) ?? [];
  return { name, project };
}

/** What a project is called where its whole path has no room. */
export const folderName = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** An id as people read it: `db (shop)`. With `where`, it names a user's server's instance in that project. */
export function serverTitle(id: string, where: string | null = null): string {
  const { name, project } = parseServerId(id);
  const folder = project ?? where;
  return folder === null ? name : `${name} (${folderName(folder)})`;
}
