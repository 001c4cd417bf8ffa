import { ExternalLink } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Invitation, SignInView } from '#shared/auth';
import { sentenceOf, useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { useAction } from '../../stores/use-action';
import { Indicator } from '../../ui/badge';
import { Button, IconButton } from '../../ui/button';
import { CopyButton } from '../../ui/code-block';
import { Disclosure } from '../../ui/disclosure';
import { Field, Input } from '../../ui/field';
import { Row, Spacer, Stack, Text } from '../../ui/layout';
import { printable } from '../../ui/text';
import { Countdown } from '../../ui/time';
import { signIn as startSignIn } from './actions';
import styles from './auth.module.css';
import { Remedies } from './remedies';

export function PendingSignIn({ name, signIn }: { name: string; signIn: SignInView }): ReactNode {
  const t = useT();
  const step = signIn.step === 'waiting' && signIn.code !== null ? 'code' : signIn.step;
  return (
    <Stack>
      <Row wrap>
        <span role="status">
          <Indicator tone="neutral" icon="busy">
            {t(`signIn:step.${step}`)}
          </Indicator>
        </span>
        {signIn.step === 'waiting' && (
          <Text tone="neutral">
            <Countdown until={signIn.deadline} text="signIn:timeLeft" />
          </Text>
        )}
        <Spacer />
        {signIn.step === 'waiting' && signIn.offersCode && (
          <Button small onClick={() => startSignIn(name, { onCard: true, flow: 'device' })}>
            {t('signIn:code.use')}
          </Button>
        )}
      </Row>
      {signIn.step === 'waiting' && <Waiting name={name} invitation={signIn} />}
    </Stack>
  );
}

function Waiting({ name, invitation }: { name: string; invitation: Invitation }): ReactNode {
  const t = useT();
  const { url, code, remedies } = invitation;
  return (
    <>
      {code !== null && (
        <Stack gap={4}>
          <Row>
            <output className={styles.code} aria-label={t('signIn:code.label')}>
              {printable(code)}
            </output>
            <CopyButton text={code} label={t('signIn:code.copy')} />
          </Row>
          <Text tone="neutral">{t('signIn:code.hint')}</Text>
        </Stack>
      )}
      <Field label={t('signIn:address')}>
        <Input
          mono
          readOnly
          value={url}
          onChange={() => undefined}
          onFocus={({ target }) => target.select()}
        />
        <CopyButton text={url} label={t('signIn:copyAddress')} />
        <IconButton
          small
          icon={ExternalLink}
          label={t('signIn:openAddress')}
          onClick={() => void perform('desktop.openLink', { url })}
        />
      </Field>
      {code === null && <PastedRedirect name={name} />}
      {remedies.length > 0 && (
        <Disclosure label={t('signIn:stuck')}>
          <Remedies name={name} remedies={remedies} />
        </Disclosure>
      )}
    </>
  );
}

/** The way in when the browser did not open, or is on another machine. */
function PastedRedirect({ name }: { name: string }): ReactNode {
  const t = useT();
  const [redirect, setRedirect] = useState('');
  const { status, run, reset } = useAction('auth.paste');
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        void run({ name, redirect });
      }}
    >
      <Field
        label={t('signIn:paste.label')}
        hint={t('signIn:paste.hint')}
        error={status.state === 'failed' ? t(sentenceOf(status.error)) : undefined}
      >
        <Input
          mono
          placeholder="http://127.0.0.1:…/callback?code=…"
          value={redirect}
          onChange={(value) => {
            setRedirect(value);
            reset();
          }}
        />
        <Button type="submit" busy={status.state === 'running'}>
          {t('signIn:paste.submit')}
        </Button>
      </Field>
    </form>
  );
}
