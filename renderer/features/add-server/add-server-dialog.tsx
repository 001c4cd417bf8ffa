import { useEffect, useState, type ReactNode } from 'react';
import type { ImportPreview } from '#shared/import';
import type { Message } from '#shared/message';
import { client } from '../../stores/client';
import { sentenceOf, useT } from '../../stores/language';
import { Field, Textarea } from '../../ui/field';
import { Row, Text } from '../../ui/layout';
import { DiscoverButton } from '../discover/discover-button';
import { DraftsDialog } from './drafts-dialog';
import styles from './drafts.module.css';

const TYPING_PAUSE_MS = 200;
const EXAMPLES = `npx -y @modelcontextprotocol/server-memory
https://mcp.example.com/mcp
{ "mcpServers": { … } }`;

export function AddServerDialog({ onClose }: { onClose: () => void }): ReactNode {
  const t = useT();
  const [text, setText] = useState('');
  // The last reading stays on show during typing, and what is saved is always what is on show.
  const [read, setRead] = useState<{ preview: ImportPreview | null; error?: Message }>({ preview: null });
  const isEmpty = text.trim() === '';

  useEffect(() => {
    const typedOn = new AbortController();
    const { signal } = typedOn;
    const timer = setTimeout(() => {
      const reading = isEmpty
        ? Promise.resolve(null)
        : client.call('import.read', { from: 'text', text }, { signal });
      reading.then(
        (preview) => setRead({ preview }),
        (error: unknown) => signal.aborted || setRead({ preview: null, error: sentenceOf(error) }),
      );
    }, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      typedOn.abort();
    };
  }, [text, isEmpty]);

  return (
    <DraftsDialog title={t('addServer:title')} preview={read.preview} onClose={onClose}>
      <div className={styles.paste}>
        <Field
          label={t('addServer:paste.label')}
          hint={t('addServer:paste.hint')}
          error={read.error && t(read.error)}
        >
          <Textarea mono rows={4} placeholder={EXAMPLES} value={text} onChange={setText} />
        </Field>
      </div>
      {isEmpty && (
        <Row>
          <Text tone="neutral">{t('discover:orSearch')}</Text>
          <DiscoverButton onLeave={onClose} />
        </Row>
      )}
    </DraftsDialog>
  );
}
