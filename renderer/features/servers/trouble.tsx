import { RotateCw, SlidersHorizontal, ZapOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Cause } from '#shared/failure';
import { conditionOf } from '#shared/health';
import { failureOf, type ServerStatus, type ServerView } from '#shared/server';
import { folderName } from '#shared/server-id';
import { useT } from '../../stores/language';
import { openServer } from '../../stores/navigation';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Text } from '../../ui/layout';
import { printable } from '../../ui/text';
import { Countdown } from '../../ui/time';
import { isSignedOut, SignInActions } from '../auth/sign-in-actions';
import { advisoryOnOffer, FixButtons } from '../fixes/fix-buttons';
import { SandboxFixes } from '../sandbox/sandbox-offers';
import { resetBreaker, restartServer } from './actions';
import { FailureCallout } from './failure-callout';

/** Causes whose usual mend is an edit of the server's entry. */
const MENDED_IN_CONFIG: Cause[] = [
  'invalid-entry',
  'command-not-found',
  'folder-not-found',
  'package-not-found',
  'malware',
  'risky-command',
  'tls-file',
  'endpoint-not-found',
  'web-page',
  'cannot-launch',
  'redirected',
  'dns',
  'foreign-endpoint',
  'refused',
  'tls',
  'unauthorized',
  'forbidden',
  'exited',
  'killed',
  'timeout',
  'unset-variable',
  'sandbox-path',
];

/** Another attempt would end the same way. */
const BEYOND_RETRY: Cause[] = ['invalid-entry', 'risky-command'];

/** What is wrong with a server, what to do about it, and the buttons that do it. Nothing for a healthy one. */
export function Trouble({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const { name, scope } = server;
  const { id: instance, project, status, breaker } = conditionOf(server);
  const where = scope === 'machine' || project === null ? undefined : printable(folderName(project));
  const tripped = t('servers:breaker.tripped', { count: breaker.failures });
  const failure = failureOf(status);

  if (failure) {
    const actions = (
      <>
        <SignInActions server={server} />
        <FixButtons server={server} failure={failure} />
        <SandboxFixes server={server} failure={failure} />
        {MENDED_IN_CONFIG.includes(failure.cause) && !advisoryOnOffer(server) && (
          <Button small icon={SlidersHorizontal} onClick={() => openServer(name, 'settings')}>
            {t('servers:editEntry')}
          </Button>
        )}
        {!BEYOND_RETRY.includes(failure.cause) && !isSignedOut(server) && (
          <ActionButton small icon={RotateCw} action={() => restartServer(name, instance)}>
            {t('servers:retry')}
          </ActionButton>
        )}
      </>
    );
    return (
      <FailureCallout
        failure={failure}
        where={where}
        tone={status.state === 'failed' || status.state === 'blocked' ? 'danger' : 'warning'}
        actions={actions}
      >
        <Text tone="neutral">
          <NextAttempt status={status} />
        </Text>
      </FailureCallout>
    );
  }

  if (breaker.state === 'closed' || status.state === 'disabled') return null;
  return (
    <Callout
      tone="warning"
      icon={ZapOff}
      title={where ? t('servers:inProject', { where, text: tripped }) : tripped}
      actions={
        <ActionButton small action={() => resetBreaker(name, instance)}>
          {t('servers:breaker.reset')}
        </ActionButton>
      }
    >
      {breaker.state === 'open' && breaker.probeAt !== null ? (
        <Countdown until={breaker.probeAt} text="servers:breaker.refusing" />
      ) : (
        t('servers:breaker.probing')
      )}
    </Callout>
  );
}

function NextAttempt({ status }: { status: ServerStatus }): ReactNode {
  const t = useT();
  if (status.state === 'failed' && status.retryAt !== null)
    return <Countdown until={status.retryAt} text="servers:nextAttempt" />;
  if (!('retry' in status) || !status.retry) return null;
  const { number, of, at } = status.retry;
  return at === null ? (
    t('servers:retrying', { number, of })
  ) : (
    <Countdown until={at} text="servers:retryIn" values={{ number, of }} />
  );
}
