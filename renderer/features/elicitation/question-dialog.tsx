import { ExternalLink } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { JsonObject } from '#shared/json';
import { withBigInts } from '#shared/long-integers';
import type { FieldProblem, WaitingQuestion } from '#shared/questions';
import { client } from '../../stores/client';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { toastError } from '../../stores/toasts';
import { useQuery } from '../../stores/use-query';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { CodeBlock } from '../../ui/code-block';
import { Dialog } from '../../ui/dialog';
import { Fact, Facts, Row, Stack, Text } from '../../ui/layout';
import { SchemaForm } from '../../ui/schema-form/schema-form';
import { Loaded } from '../../ui/states';
import { printable } from '../../ui/text';
import { Countdown } from '../../ui/time';
import styles from './elicitation.module.css';

const LONGEST_MESSAGE = 10_000;

export default function QuestionDialog({
  question,
  others,
}: {
  question: WaitingQuestion;
  others: number;
}): ReactNode {
  const t = useT();
  const { id, server, expiresAt } = question;
  const query = useQuery('questions.read', { id });
  if (query.state === 'loading') return null;
  return (
    <Dialog
      title={t('elicitation:title', { server })}
      onClose={() => void perform('questions.answer', { id, action: 'cancel' })}
    >
      <Loaded query={query}>
        {(elicitation) => (
          <Stack>
            <p className={styles.message}>{printable(elicitation.message.slice(0, LONGEST_MESSAGE))}</p>
            <Text small tone="neutral">
              {t(`elicitation:${elicitation.mode}.note`)}{' '}
              <Countdown until={expiresAt} text="elicitation:expires" />{' '}
              {others > 0 && t('elicitation:others', { count: others })}
            </Text>
            {elicitation.mode === 'form' ? (
              <Form id={id} schema={withBigInts(elicitation.schema, elicitation.longIntegers)} />
            ) : (
              <Link id={id} url={elicitation.url} />
            )}
          </Stack>
        )}
      </Loaded>
    </Dialog>
  );
}

/** It comes before the button that agrees, so that a stray Enter in a dialog that just opened agrees to nothing. */
function Decline({ id }: { id: number }): ReactNode {
  const t = useT();
  return (
    <ActionButton action={() => client.call('questions.answer', { id, action: 'decline' })}>
      {t('elicitation:decline')}
    </ActionButton>
  );
}

function Form({ id, schema }: { id: number; schema: JsonObject }): ReactNode {
  const t = useT();
  const [problems, setProblems] = useState<FieldProblem[]>([]);
  const send = (contentJson: string): void => {
    client.call('questions.answer', { id, action: 'accept', contentJson }).then(setProblems, toastError);
  };
  return (
    <SchemaForm schema={schema} problems={problems} onSubmit={send}>
      <Decline id={id} />
      <Button type="submit" variant="primary">
        {t('elicitation:form.send')}
      </Button>
    </SchemaForm>
  );
}

function Link({ id, url }: { id: number; url: string }): ReactNode {
  const t = useT();
  // What is shown is the parsed address, which is the one that opens: a look-alike name appears as punycode.
  const address = URL.parse(url);
  const page = address && /^https?:$/.test(address.protocol) ? address : null;
  async function open({ href }: URL): Promise<void> {
    await client.call('desktop.openLink', { url: href });
    await client.call('questions.answer', { id, action: 'accept' });
  }
  return (
    <>
      {page && (
        <Facts>
          <Fact label={t('elicitation:url.site')}>
            <Text strong>{page.host}</Text>
          </Fact>
        </Facts>
      )}
      <CodeBlock label={t('elicitation:url.address')} text={page?.href ?? url} />
      {!page && <Callout tone="danger">{t('elicitation:url.notWeb')}</Callout>}
      {page?.hostname.includes('xn--') && <Callout tone="warning">{t('elicitation:url.lookAlike')}</Callout>}
      <Row>
        <Decline id={id} />
        {page && (
          <ActionButton variant="primary" icon={ExternalLink} action={() => open(page)}>
            {t('elicitation:url.open')}
          </ActionButton>
        )}
      </Row>
    </>
  );
}
