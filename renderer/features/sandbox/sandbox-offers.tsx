import { Box, ShieldOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Cause, Failure } from '#shared/failure';
import { conditionOf } from '#shared/health';
import { hostAndPort, offersOf } from '#shared/sandbox-view';
import { failureOf, type ServerView } from '#shared/server';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { Badge } from '../../ui/badge';
import { ActionButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { useArmed } from '../../ui/presses';
import { allowHost, turnSandboxOff } from './actions';

/** A longer rule would push the buttons out of a small window. The sentence beside it has the whole. */
const LONGEST_ON_A_BUTTON = 32;

const CANNOT_RUN: Cause[] = [
  'sandbox-unsupported',
  'sandbox-tool-missing',
  'sandbox-restricted',
  'sandbox-failed',
];

type Offer = ReturnType<typeof offersOf>[number];

function AllowButton({ name, offer: { rule, isPublic } }: { name: string; offer: Offer }): ReactNode {
  const t = useT();
  // Another host must not take the place of this one under a press.
  const isArmed = useArmed(rule);
  // The end of a name says whose it is.
  const shown = rule.length > LONGEST_ON_A_BUTTON ? `…${rule.slice(-LONGEST_ON_A_BUTTON)}` : rule;
  return (
    // Beside a warning against it, it must not look like the thing to do.
    <ActionButton
      disabled={!isArmed}
      small
      variant={isPublic ? 'primary' : 'default'}
      action={() => allowHost(name, rule)}
    >
      {t('sandboxCard:allowRule', { rule: shown })}
    </ActionButton>
  );
}

/** Whether `BlockedCallout` has something to say. A start that failed has its own callout. */
export const hasBlockedHost = (server: ServerView): boolean =>
  offersOf(server.sandbox).length > 0 &&
  server.status.state !== 'disabled' &&
  failureOf(conditionOf(server).status)?.cause !== 'sandbox-blocked';

/** The blocked host that has waited longest for an answer, so that a later one does not slip under the pointer. */
export function BlockedCallout({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const { name } = server;
  const [offer, ...others] = offersOf(server.sandbox);
  if (!offer) return null;
  const actions = (
    <>
      <AllowButton name={name} offer={offer} />
      <ActionButton small action={() => perform('sandbox.dismiss', { name, rule: offer.rule })}>
        {t('sandboxCard:keepBlocked')}
      </ActionButton>
    </>
  );
  return (
    <Callout
      tone="warning"
      icon={Box}
      title={t('sandboxCard:blocked', { host: hostAndPort(offer) })}
      actions={actions}
    >
      <p>
        {t(offer.isPublic ? 'sandboxCard:aboutPublic' : 'sandboxCard:aboutLocal')}{' '}
        {others.length > 0 && t('sandboxCard:moreBlocked', { count: others.length })}
      </p>
    </Callout>
  );
}

/** The buttons that mend a failure which the sandbox has caused. */
export function SandboxFixes({ server, failure }: { server: ServerView; failure: Failure }): ReactNode {
  const t = useT();
  const { name } = server;
  const [offer] = offersOf(server.sandbox);
  if (CANNOT_RUN.includes(failure.cause))
    return (
      <ActionButton small icon={ShieldOff} action={() => turnSandboxOff(name)}>
        {t('sandboxCard:turnOff')}
      </ActionButton>
    );
  return failure.cause === 'sandbox-blocked' && offer && <AllowButton name={name} offer={offer} />;
}

export function SandboxMark({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  return server.sandbox && <Badge icon={Box}>{t('sandboxCard:title')}</Badge>;
}
