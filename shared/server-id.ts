/** A server of the user's config goes by its name. A project's own adds its folder, as it may share that name. */
export const serverId = (name: string, project: string | null): string =>
  project === null ? name : `${name}@${project}`;

const OF_A_PROJECT = /^(.+?)@((?:\/|[A-Za-z]:\\|\\\\).*)$/s;

export function parseServerId(id: string): { name: string; project: string | null } {
  const [, name = id, project = null] = OF_A_PROJECT.exec(id) ?? [];
  return { name, project };
}
