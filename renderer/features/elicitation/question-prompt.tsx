import { ExternalLink } from 'lucide-react';
import { useId, useMemo, type ReactNode } from 'react';
import { withBigInts } from '#shared/long-integers';
import type { Elicitation, FieldProblem, WaitingQuestion } from '#shared/questions';
import { client } from '../../stores/client';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { toastError } from '../../stores/toasts';
import { useAction } from '../../stores/use-action';
import { useQuery } from '../../stores/use-query';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { CodeBlock } from '../../ui/code-block';
import { Fact, Facts, Spacer, Text } from '../../ui/layout';
import { Prompt } from '../../ui/prompt';
import { SchemaForm } from '../../ui/schema-form/schema-form';
import { Loaded } from '../../ui/states';
import { printable } from '../../ui/text';
import { Countdown } from '../../ui/time';
import styles from './elicitation.module.css';

const LONGEST_MESSAGE = 10_000;

/** What is shown is the parsed address, which is the one that opens: a look-alike name appears as punycode. */
function webPage(url: string): URL | null {
  const address = URL.parse(url);
  return address && /^https?:$/.test(address.protocol) ? address : null;
}

export function QuestionPrompt({
  question,
  others,
}: {
  question: WaitingQuestion;
  others: number;
}): ReactNode {
  const t = useT();
  const { id, server, expiresAt } = question;
  const formId = useId();
  const query = useQuery('questions.read', { id });
  const { status, run } = useAction('questions.answer');
  const asked = query.state === 'ready' ? query.data : undefined;
  const page = asked?.mode === 'url' ? webPage(asked.url) : null;

  const refuse = (action: 'decline' | 'cancel') => () => perform('questions.answer', { id, action });
  async function send(contentJson: string): Promise<void> {
    const end = await run({ id, action: 'accept', contentJson });
    if (end.state === 'failed') toastError(end.error);
  }
  async function open({ href }: URL): Promise<void> {
    await client.call('desktop.openLink', { url: href });
    await client.call('questions.answer', { id, action: 'accept' });
  }

  const answers = (
    <>
      <ActionButton action={refuse('decline')}>{t('elicitation:decline')}</ActionButton>
      <Spacer />
      <ActionButton action={refuse('cancel')}>{t('common:cancel')}</ActionButton>
      {asked?.mode === 'form' && (
        <Button type="submit" form={formId} variant="primary" busy={status.state === 'running'}>
          {t('elicitation:form.send')}
        </Button>
      )}
      {page && (
        <ActionButton variant="primary" icon={ExternalLink} action={() => open(page)}>
          {t('elicitation:url.open')}
        </ActionButton>
      )}
    </>
  );
  return (
    <Prompt title={t('elicitation:title', { server })} shown={`${id} ${query.state}`} answers={answers}>
      <Loaded query={query}>
        {(elicitation) => (
          <>
            <p className={styles.message}>{printable(elicitation.message.slice(0, LONGEST_MESSAGE))}</p>
            <Text small tone="neutral">
              {t(`elicitation:${elicitation.mode}.note`)}{' '}
              <Countdown until={expiresAt} text="elicitation:expires" />{' '}
              {others > 0 && t('common:waitingBehind', { count: others })}
            </Text>
            {elicitation.mode === 'form' ? (
              <Form
                id={formId}
                asked={elicitation}
                problems={status.state === 'done' ? status.result : undefined}
                onSubmit={(json) => void send(json)}
              />
            ) : (
              <Link url={elicitation.url} page={page} />
            )}
          </>
        )}
      </Loaded>
    </Prompt>
  );
}

interface FormProps {
  id: string;
  asked: Extract<Elicitation, { mode: 'form' }>;
  problems: FieldProblem[] | undefined;
  onSubmit: (json: string) => void;
}

function Form({ asked, ...form }: FormProps): ReactNode {
  const schema = useMemo(() => withBigInts(asked.schema, asked.longIntegers), [asked]);
  return <SchemaForm schema={schema} {...form} />;
}

function Link({ url, page }: { url: string; page: URL | null }): ReactNode {
  const t = useT();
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
    </>
  );
}
