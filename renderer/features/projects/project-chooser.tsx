import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import type { ServerView } from '#shared/server';
import { folderName, serverId } from '#shared/server-id';
import { client } from '../../stores/client';
import { useServer, useServers, useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { toastError } from '../../stores/toasts';
import { IconButton } from '../../ui/button';
import { Select } from '../../ui/field';
import { Row } from '../../ui/layout';
import { printable } from '../../ui/text';

/** The project that the window works in. Tools, Try it and Ask share it. */
export const useChosenProject = create<{ folder?: string }>(() => ({}));

/** Where a server is listed and tried. In a project that has its own of this name, a call would reach that one. */
export function useFolderFor(id: string): string | undefined {
  const { folder } = useChosenProject();
  const server = useServer(id);
  const isReplaced = useServer(serverId(id, folder ?? null)) !== undefined;
  return server?.project ?? (server?.scope === 'machine' || isReplaced ? undefined : folder);
}

/** The servers that a project sees: its own, and the user's that those do not replace. */
export function useServersIn(folder: string | undefined): ServerView[] {
  const servers = useServers();
  const own = new Set(servers.flatMap(({ project, label }) => (project === folder ? [label] : [])));
  return servers.filter(({ project, label }) => (project === null ? !own.has(label) : project === folder));
}

/** The folder's name, or its whole path where another of `all` has that name. */
export function projectLabel(path: string, all: string[]): string {
  const name = folderName(path);
  return printable(all.some((other) => other !== path && folderName(other) === name) ? path : name);
}

async function pickFolder(): Promise<void> {
  const folder = await client.call('desktop.chooseFolder', {});
  if (folder !== null)
    useChosenProject.setState({ folder: (await client.call('projects.find', { folder })).path });
}

export function ProjectChooser(): ReactNode {
  const t = useT();
  const { folder } = useChosenProject();
  const paths = [...new Set([...useSlice('projects').map(({ path }) => path), ...(folder ? [folder] : [])])];
  return (
    <Row gap={2}>
      <Select
        aria-label={t('projectsPage:project')}
        value={folder ?? ''}
        options={[
          { value: '', label: t('projectsPage:noProject') },
          ...paths.map((value) => ({ value, label: projectLabel(value, paths) })),
        ]}
        onChange={(chosen) => useChosenProject.setState({ folder: chosen || undefined })}
      />
      <IconButton
        icon={FolderOpen}
        label={t('projectsPage:pick')}
        onClick={() => void pickFolder().catch(toastError)}
      />
    </Row>
  );
}
