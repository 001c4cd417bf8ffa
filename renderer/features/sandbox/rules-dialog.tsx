import { useState, type ReactNode } from 'react';
import type { Message } from '#shared/message';
import { noRules, writtenRules, type SandboxRules } from '#shared/sandbox';
import type { ServerView } from '#shared/server';
import { serverTitle } from '#shared/server-id';
import { client } from '../../stores/client';
import { sentenceOf, useT } from '../../stores/language';
import { useQuery } from '../../stores/use-query';
import { ActionButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { Stack, Text } from '../../ui/layout';
import { Loaded } from '../../ui/states';
import { FailureCallout } from '../servers/failure-callout';
import { offerUndo } from '../switches/undo';
import { RulesEditor } from './rules-editor';

/** Turns a sandbox on with proposed rules, or edits those of one that is on. */
export function RulesDialog({ server, onClose }: { server: ServerView; onClose: () => void }): ReactNode {
  const t = useT();
  const { name } = server;
  const [isNew] = useState(server.sandbox === null);
  const query = useQuery('sandbox.draft', { name });
  const [edited, setEdited] = useState<SandboxRules>();
  const [refusal, setRefusal] = useState<Message>();
  const draft = query.state === 'ready' ? query.data : undefined;
  const rules = edited ?? draft?.rules ?? noRules();
  const values = { name: serverTitle(name) };

  async function save(): Promise<void> {
    try {
      const saved = await client.call('sandbox.save', { name, rules, base: draft?.version });
      offerUndo(saved, { text: isNew ? 'sandboxCard:done.on' : 'sandboxCard:done.saved', values });
      onClose();
    } catch (error) {
      setRefusal(sentenceOf(error));
    }
  }

  const isProposed = isNew && draft !== undefined && writtenRules(draft.rules) !== true;
  return (
    <Dialog
      title={t(isNew ? 'sandboxCard:dialog.turnOn' : 'sandboxCard:dialog.edit', values)}
      onClose={onClose}
      confirm={
        <ActionButton
          variant="primary"
          disabled={!draft || (isNew && draft.unavailable !== null)}
          action={save}
        >
          {t(isNew ? 'sandboxCard:turnOn' : 'common:save')}
        </ActionButton>
      }
    >
      <Loaded query={query}>
        {({ unavailable, bypassed }) => (
          <Stack gap={16}>
            {unavailable && <FailureCallout failure={unavailable} tone="warning" />}
            {isNew && bypassed && <Callout tone="warning">{t(bypassed)}</Callout>}
            <Text tone="neutral">
              {isProposed && `${t('sandboxCard:dialog.proposed')} `}
              {t(isNew ? 'sandboxCard:dialog.restarts' : 'sandboxCard:dialog.applies')}
            </Text>
            {refusal && <Callout tone="danger">{t(refusal)}</Callout>}
            <RulesEditor rules={rules} onChange={setEdited} />
          </Stack>
        )}
      </Loaded>
    </Dialog>
  );
}
