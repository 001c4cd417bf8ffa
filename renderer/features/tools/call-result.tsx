import { Download, ExternalLink, Link } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import type { CallOutcome } from '#shared/activity';
import type { CallReply } from '#shared/contract/servers';
import { useT } from '../../stores/language';
import { perform, saveFile } from '../../stores/perform';
import { toastError } from '../../stores/toasts';
import { Badge, Indicator } from '../../ui/badge';
import { Button, IconButton } from '../../ui/button';
import { CodeBlock } from '../../ui/code-block';
import { useFormat } from '../../ui/format';
import { indentJson } from '../../ui/json-text';
import { Row, Stack, Text } from '../../ui/layout';
import { Section } from '../../ui/page';
import { Segmented } from '../../ui/tabs';
import { printable } from '../../ui/text';
import type { Tone } from '../../ui/tone';
import { readResult, type Part } from './read-result';
import styles from './tools.module.css';

const OUTCOME_TONES: Record<CallOutcome, Tone> = {
  ok: 'success',
  error: 'danger',
  timeout: 'danger',
  unreachable: 'danger',
  refused: 'warning',
  cancelled: 'neutral',
};
const PORTION = 20;

interface CallResultProps {
  reply: CallReply;
  isTool?: boolean;
  /** It was kept from an earlier visit. */
  isEarlier?: boolean;
}

export function CallResult({ reply: { json, outcome, ms }, isTool, isEarlier }: CallResultProps): ReactNode {
  const t = useT();
  const format = useFormat();
  const [view, setView] = useState<'content' | 'json'>('content');
  const actions = (
    <>
      <span role="status">
        <Badge tone={OUTCOME_TONES[outcome]}>
          {t(outcome === 'error' && !isTool ? 'tools:result.error' : `tools:outcome.${outcome}`)} ·{' '}
          {format.duration(ms)}
        </Badge>
      </span>
      <Segmented
        label={t('common:show')}
        value={view}
        onChange={setView}
        options={[
          { value: 'content', label: t('tools:result.content') },
          { value: 'json', label: 'JSON' },
        ]}
      />
      <IconButton
        icon={Download}
        label={t('tools:result.save')}
        onClick={() => void saveFile('result.json', json).catch(toastError)}
      />
    </>
  );
  return (
    <Section title={t(isEarlier ? 'tools:result.last' : 'tools:result.title')} actions={actions}>
      {view === 'json' ? <Json json={json} /> : <Parts json={json} />}
    </Section>
  );
}

function Json({ json }: { json: string }): ReactNode {
  return <CodeBlock label="JSON" text={useMemo(() => indentJson(json), [json])} />;
}

function Parts({ json }: { json: string }): ReactNode {
  const t = useT();
  const parts = useMemo(() => readResult(json), [json]);
  const [shown, setShown] = useState(PORTION);
  if (parts.length === 0) return <Text tone="neutral">{t('tools:result.empty')}</Text>;
  return (
    <>
      {parts.slice(0, shown).map((part, index) => (
        <Stack key={index} gap={4}>
          {part.role && (
            <Text small strong tone="neutral">
              {printable(part.role.slice(0, 40))}
            </Text>
          )}
          {part.kind !== 'link' && part.uri && (
            <Text mono truncate tone="neutral">
              {part.uri}
            </Text>
          )}
          {part.kind === 'structured' && (
            <Text small tone="neutral">
              {t('tools:result.structured')}
            </Text>
          )}
          <PartView part={part} />
        </Stack>
      ))}
      {parts.length > shown && (
        <Button onClick={() => setShown(shown + PORTION)}>{t('common:showMore')}</Button>
      )}
    </>
  );
}

function PartView({ part }: { part: Part }): ReactNode {
  const t = useT();
  const format = useFormat();
  switch (part.kind) {
    case 'text':
    case 'structured':
      return <CodeBlock label={t(`tools:result.${part.kind}`)} text={part.text} />;
    case 'image':
      return <img className={styles.image} src={part.source} alt={t('tools:result.image')} />;
    case 'audio':
      return (
        <audio controls controlsList="nodownload" src={part.source} aria-label={t('tools:result.audio')} />
      );
    case 'binary':
      return (
        <Text tone="neutral">
          {t('tools:result.binary', { size: format.bytes(part.bytes) })} {part.mimeType}
        </Text>
      );
    case 'link':
      return (
        <Row>
          <Indicator tone="neutral" icon={Link} />
          <Text truncate>{part.name}</Text>
          <Text mono truncate tone="neutral">
            {part.uri}
          </Text>
          {/^https?:\/\//i.test(part.uri) && (
            <IconButton
              small
              icon={ExternalLink}
              label={t('tools:result.openLink')}
              onClick={() => void perform('desktop.openLink', { url: part.uri })}
            />
          )}
        </Row>
      );
    case 'other':
      return <Text tone="neutral">{t('tools:result.other')}</Text>;
  }
}
