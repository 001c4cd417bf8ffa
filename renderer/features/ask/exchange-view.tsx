import type { ReactNode } from 'react';
import type { ToolEntry } from '#shared/ask';
import { useT } from '../../stores/language';
import { Indicator } from '../../ui/badge';
import { Callout } from '../../ui/callout';
import { CodeBlock } from '../../ui/code-block';
import { Disclosure } from '../../ui/disclosure';
import { useFormat } from '../../ui/format';
import { indentJson, isJson } from '../../ui/json-text';
import { Row, Spacer, Stack, Text } from '../../ui/layout';
import { printable } from '../../ui/text';
import { CallResult } from '../tools/call-result';
import styles from './ask.module.css';
import type { AskTurn } from './conversation';

const PREVIEW_LENGTH = 200;

export function ExchangeView({ exchange, isRunning }: { exchange: AskTurn; isRunning: boolean }): ReactNode {
  const t = useT();
  const { prompt, entries, note } = exchange;
  const last = entries.at(-1);
  const isWaiting = isRunning && (!last || (last.type === 'tool' && last.result !== null));
  return (
    <div className={styles.exchange} aria-live="polite" aria-busy={isRunning}>
      <p className={styles.prompt}>{prompt}</p>
      {entries.map((entry, index) =>
        entry.type === 'tool' ? (
          <ToolCall key={index} call={entry} isRunning={isRunning} />
        ) : (
          <p key={index} className={styles.answer}>
            {printable(entry.text.trim())}
          </p>
        ),
      )}
      {isWaiting && (
        <Indicator tone="neutral" icon="busy">
          {t('ask:working')}
        </Indicator>
      )}
      {note && <Callout tone={note.tone}>{t(note.text, note.values)}</Callout>}
      {note?.tools?.[0] && <CodeBlock label={t('ask:offered')} text={note.tools.join('\n')} />}
    </div>
  );
}

function ToolCall({ call, isRunning }: { call: ToolEntry; isRunning: boolean }): ReactNode {
  const t = useT();
  const format = useFormat();
  const { name, argumentsJson, result } = call;
  return (
    <div className={styles.call} role="group" aria-label={name}>
      <Row>
        <Text mono strong truncate>
          {printable(name)}
        </Text>
        <Spacer />
        {result ? (
          <Indicator tone={result.outcome === 'ok' ? 'success' : 'danger'}>
            {t(`tools:outcome.${result.outcome}`)} · {format.duration(result.ms)}
          </Indicator>
        ) : (
          <Indicator tone="neutral" icon={isRunning ? 'busy' : undefined}>
            {t(isRunning ? 'ask:calling' : 'tools:outcome.cancelled')}
          </Indicator>
        )}
      </Row>
      <Text mono truncate tone="neutral">
        {printable(argumentsJson.slice(0, PREVIEW_LENGTH))}
      </Text>
      <Disclosure label={t('ask:details')}>
        <Stack>
          <CodeBlock
            label={t('ask:arguments')}
            text={isJson(argumentsJson) ? indentJson(argumentsJson) : argumentsJson}
          />
          {result && <CallResult reply={result} />}
        </Stack>
      </Disclosure>
    </div>
  );
}
