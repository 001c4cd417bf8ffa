import { useEffect, useState, type ReactNode } from 'react';
import type { Decision, PendingCall } from '#shared/approvals';
import { serverTitle } from '#shared/server-id';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { ActionButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { CodeBlock } from '../../ui/code-block';
import { Dialog } from '../../ui/dialog';
import { indentJson, isJson } from '../../ui/json-text';
import { Fact, Facts, Spacer, Stack, Text } from '../../ui/layout';
import { printable } from '../../ui/text';
import { Countdown } from '../../ui/time';

/** The dialog opens by itself, so a click or a key meant for something else must not allow a call. */
const UNARMED_MS = 600;

/** Asks about the oldest call that waits for approval. */
export default function ApprovalDialog({ call }: { call: PendingCall }): ReactNode {
  const t = useT();
  const others = useSlice('approvals').waiting - 1;
  const [isArmed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), UNARMED_MS);
    return () => clearTimeout(timer);
  }, []);
  const decide = (decision: Decision) => () => perform('approvals.decide', { id: call.id, decision });

  return (
    <Dialog
      title={t('approvals:call.title')}
      onClose={() => void decide('deny')()}
      footer={
        <>
          <ActionButton autoFocus action={decide('deny')}>
            {t('approvals:call.deny')}
          </ActionButton>
          <Spacer />
          <ActionButton disabled={!isArmed} action={decide('always')}>
            {t('approvals:call.always')}
          </ActionButton>
          <ActionButton disabled={!isArmed} variant="primary" action={decide('once')}>
            {t('approvals:call.once')}
          </ActionButton>
        </>
      }
    >
      <Stack>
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
        <CodeBlock
          label={t('approvals:call.arguments')}
          text={isJson(call.arguments) ? indentJson(call.arguments) : call.arguments}
        />
        {call.omitted > 0 && (
          <Callout tone="warning">{t('approvals:call.omitted', { number: call.omitted })}</Callout>
        )}
        <Text small tone="neutral">
          <Countdown until={call.expiresAt} text="approvals:call.expires" />{' '}
          {others > 0 && t('approvals:call.others', { number: others })}
        </Text>
      </Stack>
    </Dialog>
  );
}
