import { FileCode } from 'lucide-react';
import { useEffect, useMemo, type ReactNode } from 'react';
import type { ServerView } from '#shared/server';
import { useSlice } from '../../stores/host';
import { useKept } from '../../stores/kept';
import { sentenceOf, useT } from '../../stores/language';
import { useQuery } from '../../stores/use-query';
import { Empty, Loading } from '../../ui/states';
import { LineButton } from '../config/line-button';
import { DRAFTS, receiveEntry } from './drafts';
import { EntryForm } from './entry-form';

export function SettingsTab({ server: { name, project } }: { server: ServerView }): ReactNode {
  const t = useT();
  const config = useSlice('config');
  const { path, version, problems } = useSlice('projects').find((one) => one.path === project) ?? config;
  const id = useMemo(() => ({ server: name, part: path }), [name, path]);
  const [draft] = useKept(DRAFTS, id);
  const entry = useQuery('config.entry', { name }, `${path} ${version} ${problems.length}`);
  const view = entry.state === 'ready' ? entry.data : undefined;
  useEffect(() => {
    if (view) receiveEntry(id, view);
  }, [id, view]);

  // A form that was open when the file broke stays open, with what was typed into it.
  if (draft) return <EntryForm id={id} server={name} draft={draft} reload={entry.reload} />;
  if (entry.state !== 'failed') return <Loading />;
  return (
    <Empty icon={FileCode} title={t('common:couldNotShow')} description={t(sentenceOf(entry.error))}>
      {project === null && (
        <LineButton line={problems.find(({ severity }) => severity === 'error')?.line ?? 1} />
      )}
    </Empty>
  );
}
