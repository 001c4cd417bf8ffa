import type { ReactNode } from 'react';
import { client } from '../../stores/client';
import { sentenceOf, useT } from '../../stores/language';
import { useQuery } from '../../stores/use-query';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { CodeBlock } from '../../ui/code-block';
import { Prompt, PromptFrame } from '../../ui/prompt';
import { closeFix } from './open-fix';

/** Shows a held command in full. What is approved is what was shown, even if the entry changes meanwhile. */
export function CommandDialog({ server: name }: { server: string }): ReactNode {
  const t = useT();
  const query = useQuery('approvals.heldCommand', { name });
  const held = query.state === 'ready' ? query.data : null;
  const answers = (
    <>
      <Button onClick={closeFix}>{t('common:cancel')}</Button>
      {held && (
        <ActionButton
          variant="danger"
          action={() => client.call('approvals.releaseCommand', { name, pin: held.pin }).then(closeFix)}
        >
          {t('fixes:command.confirm')}
        </ActionButton>
      )}
    </>
  );
  return (
    <PromptFrame onEscape={closeFix}>
      <Prompt title={t('fixes:command.title', { name })} shown={held?.pin ?? query.state} answers={answers}>
        {query.state === 'failed' && <Callout tone="danger">{t(sentenceOf(query.error))}</Callout>}
        {query.state === 'ready' && !held && <p>{t('fixes:command.gone')}</p>}
        {held && (
          <>
            <Callout tone="danger">{held.risks.map((risk) => t(risk)).join(' ')}</Callout>
            <CodeBlock exact label={t('addServer:runs')} text={held.lines.join('\n')} />
            <p>{t('fixes:command.about')}</p>
          </>
        )}
      </Prompt>
    </PromptFrame>
  );
}
