import { Eye, EyeOff } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Decision, PendingCall } from '#shared/approvals';
import { serverTitle } from '#shared/server-id';
import { client } from '../../stores/client';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { ActionButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { CodeBlock } from '../../ui/code-block';
import { indentJson } from '../../ui/json-text';
import { Fact, Facts, Spacer, Text } from '../../ui/layout';
import { Prompt } from '../../ui/prompt';
import { printable } from '../../ui/text';
import { Countdown } from '../../ui/time';

export function ApprovalPrompt({ call, others }: { call: PendingCall; others: number }): ReactNode {
  const t = useT();
  const decide = (decision: Decision) => () => perform('approvals.decide', { id: call.id, decision });
  const answers = (
    <>
      <ActionButton action={decide('deny')}>{t('approvals:call.deny')}</ActionButton>
      <Spacer />
      <ActionButton action={decide('always')}>{t('approvals:call.always')}</ActionButton>
      <ActionButton variant="primary" action={decide('once')}>
        {t('approvals:call.once')}
      </ActionButton>
    </>
  );
  return (
    <Prompt title={t('approvals:call.title')} shown={String(call.id)} answers={answers}>
      <Facts>
        <Fact label={t('approvals:call.agent')}>{call.agent}</Fact>
        <Fact label={t('approvals:call.server')}>{serverTitle(call.server)}</Fact>
        {call.project !== null && <Fact label={t('projectsPage:project')}>{printable(call.project)}</Fact>}
        <Fact label={t('approvals:call.tool')}>
          <Text mono>{printable(call.tool)}</Text>
        </Fact>
        {call.description && (
          <Fact label={t('approvals:call.description')}>{printable(call.description)}</Fact>
        )}
      </Facts>
      <Arguments call={call} />
      <Text small tone="neutral">
        <Countdown until={call.expiresAt} text="approvals:call.expires" />{' '}
        {others > 0 && t('common:waitingBehind', { count: others })}
      </Text>
    </Prompt>
  );
}

/** The host's state has only their start, with known secrets masked. The rest is fetched when the user asks. */
function Arguments({ call }: { call: PendingCall }): ReactNode {
  const t = useT();
  const [whole, setWhole] = useState<{ text: string; withSecrets: boolean }>();
  const show = (withSecrets: boolean) => async (): Promise<void> =>
    setWhole({ text: await client.call('approvals.arguments', { id: call.id, withSecrets }), withSecrets });
  const isRevealed = whole?.withSecrets ?? false;
  return (
    <>
      <CodeBlock
        exact
        label={t('approvals:call.arguments')}
        text={indentJson(whole?.text ?? call.arguments)}
      />
      {call.omitted > 0 && !whole && (
        <Callout
          tone="warning"
          actions={
            <ActionButton small action={show(false)}>
              {t('approvals:call.showAll')}
            </ActionButton>
          }
        >
          {t('approvals:call.omitted', { number: call.omitted })}
        </Callout>
      )}
      {call.hasSecrets && (
        <Callout
          tone="warning"
          actions={
            <ActionButton small icon={isRevealed ? EyeOff : Eye} action={show(!isRevealed)}>
              {t(isRevealed ? 'approvals:call.hideSecrets' : 'approvals:call.showSecrets')}
            </ActionButton>
          }
        >
          {t('approvals:call.hasSecrets')}
        </Callout>
      )}
    </>
  );
}
