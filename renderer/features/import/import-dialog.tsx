import { CircleCheck, FolderOpen, SearchX } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ImportPreview } from '#shared/import';
import { client } from '../../stores/client';
import { useT } from '../../stores/language';
import { useQuery } from '../../stores/use-query';
import { ActionButton, Button } from '../../ui/button';
import { Row, Spacer, Text } from '../../ui/layout';
import { Empty, Loaded } from '../../ui/states';
import { isNew } from '../add-server/choices';
import { DraftsDialog } from '../add-server/drafts-dialog';

export function ImportDialog({ onClose }: { onClose: () => void }): ReactNode {
  const t = useT();
  const [path, setPath] = useState<string | null>(null);
  const query = useQuery('import.read', path === null ? { from: 'apps' } : { from: 'file', path });
  const preview = query.state === 'ready' ? query.data : null;
  const chooseFile = async (): Promise<void> => {
    setPath((await client.call('desktop.chooseFile', {})) ?? path);
    query.reload();
  };

  return (
    <DraftsDialog title={t('addServer:import.title')} preview={preview} onClose={onClose}>
      <Row>
        <Text truncate mono={path !== null} tone="neutral">
          {path ?? t('addServer:import.fromApps')}
        </Text>
        <Spacer />
        {path !== null && <Button onClick={() => setPath(null)}>{t('addServer:import.backToApps')}</Button>}
        <ActionButton icon={FolderOpen} action={chooseFile}>
          {t('addServer:import.fromFile')}
        </ActionButton>
      </Row>
      <Loaded query={query}>{(found) => <NothingNew preview={found} />}</Loaded>
    </DraftsDialog>
  );
}

function NothingNew({ preview: { drafts } }: { preview: ImportPreview }): ReactNode {
  const t = useT();
  if (drafts.some(isNew)) return null;
  return drafts.length > 0 ? (
    <Empty icon={CircleCheck} title={t('addServer:import.allPresent')} />
  ) : (
    <Empty icon={SearchX} title={t('addServer:import.none')} description={t('addServer:import.noneHint')} />
  );
}
