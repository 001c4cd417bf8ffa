import type { ReactNode } from 'react';
import type { ImportPreview, ImportProblem } from '#shared/import';
import { useT } from '../../stores/language';
import { Stack, Text } from '../../ui/layout';
import { ProblemList } from '../config-status/problems';

/** Warnings about placeholders are left out, because the form shows a field for each. */
export function notesOf({ problems }: ImportPreview): ImportProblem[] {
  return problems.filter(({ isPlaceholder }) => !isPlaceholder);
}

/** What could not be read or carried over, file by file. */
export function ImportNotes({ preview }: { preview: ImportPreview }): ReactNode {
  const t = useT();
  const notes = notesOf(preview);
  return [...new Set(notes.map(({ path }) => path))].map((path) => (
    <Stack key={path} gap={6}>
      {path !== null && (
        <Text small truncate tone="neutral">
          {t('addServer:import.inFile', { path })}
        </Text>
      )}
      <ProblemList problems={notes.filter((note) => note.path === path)} />
    </Stack>
  ));
}
