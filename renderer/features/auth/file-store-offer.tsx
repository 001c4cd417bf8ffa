import { useState, type ReactNode } from 'react';
import { useT } from '../../stores/language';
import { Button } from '../../ui/button';
import { FileStoreDialog } from './file-store-dialog';

/** For a machine with no keychain. */
export function FileStoreOffer(): ReactNode {
  const t = useT();
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button small onClick={() => setAsking(true)}>
        {t('signIn:fileStore.offer')}
      </Button>
      {asking && <FileStoreDialog onClose={() => setAsking(false)} />}
    </>
  );
}
