import { ArrowUp, Square } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { serverTitle } from '#shared/server-id';
import { useSlice } from '../../stores/host';
import { useKept } from '../../stores/kept';
import { useT } from '../../stores/language';
import { useQuery } from '../../stores/use-query';
import { Button } from '../../ui/button';
import { Select, Textarea } from '../../ui/field';
import { Row, Spacer } from '../../ui/layout';
import { useChosenProject, useServersIn } from '../projects/project-chooser';
import styles from './ask.module.css';
import { PROMPT, useConversation } from './conversation';

interface ComposerProps {
  server: string | undefined;
  onSend: (prompt: string) => void;
}

export function Composer({ server, onSend }: ComposerProps): ReactNode {
  const t = useT();
  const [draft, setDraft] = useKept(PROMPT);
  const running = useConversation((state) => state.running);
  const { folder } = useChosenProject();
  const catalog = useQuery('catalog.list', { folder }, useSlice('catalog').revision);
  const exposed = catalog.state === 'ready' ? catalog.data.filter(({ withheld }) => !withheld) : [];
  const count = exposed.length;
  const servers = useServersIn(folder)
    .map(({ name, label }) => ({ name, tools: exposed.filter((tool) => tool.server === label).length }))
    .filter(({ name, tools }) => tools > 0 || name === server);

  function submit(): void {
    if (running || draft.trim() === '') return;
    setDraft('');
    onSend(draft.trim());
  }

  function onKeyDown(event: KeyboardEvent): void {
    // An input method uses both keys itself while a word is being composed.
    if (event.nativeEvent.isComposing) return;
    if (event.key === 'Escape') running?.abort();
    if (event.key !== 'Enter' || event.shiftKey) return;
    event.preventDefault();
    submit();
  }

  return (
    <div className={styles.composer}>
      <Textarea
        rows={2}
        aria-label={t('ask:prompt')}
        placeholder={t('ask:placeholder')}
        value={draft}
        onChange={setDraft}
        onKeyDown={onKeyDown}
      />
      <Row>
        <div className={styles.offered}>
          <Select
            aria-label={t('ask:offered')}
            options={[
              { value: '', label: t('ask:toolsOf', { name: t('ask:allServers'), count }) },
              ...servers.map(({ name, tools }) => ({
                value: name,
                label: t('ask:toolsOf', { name: serverTitle(name), count: tools }),
              })),
            ]}
            value={server ?? ''}
            onChange={(name) => useConversation.setState({ server: name })}
          />
        </div>
        <Spacer />
        {running ? (
          <Button icon={Square} onClick={() => running.abort()}>
            {t('ask:stop')}
          </Button>
        ) : (
          <Button variant="primary" icon={ArrowUp} disabled={draft.trim() === ''} onClick={submit}>
            {t('ask:send')}
          </Button>
        )}
      </Row>
    </div>
  );
}
