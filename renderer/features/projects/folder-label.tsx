import type { ReactNode } from 'react';
import { folderName } from '#shared/server-id';
import { useT } from '../../stores/language';
import { Stack, Text } from '../../ui/layout';
import { printable } from '../../ui/text';

/** Where a session or an instance works: its project's name, above its folder. */
export function FolderLabel({
  project,
  folder,
}: {
  project: string | null;
  folder: string | null;
}): ReactNode {
  const t = useT();
  return (
    <Stack gap={2}>
      <Text truncate>{project === null ? t('projectsPage:noProject') : printable(folderName(project))}</Text>
      <Text small mono truncate tone="neutral">
        {printable(folder ?? project ?? '')}
      </Text>
    </Stack>
  );
}
