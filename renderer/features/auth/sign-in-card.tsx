import { KeyRound, LogIn } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AuthView } from '#shared/auth';
import { failureOf, type ServerView } from '#shared/server';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Row, Text } from '../../ui/layout';
import { Card } from '../../ui/page';
import { printable } from '../../ui/text';
import { FailureCallout } from '../servers/failure-callout';
import { cancelSignIn, signIn, signOut } from './actions';
import { FileStoreOffer } from './file-store-dialog';
import { GrantFacts } from './grant-facts';
import { PendingSignIn } from './pending-sign-in';
import { Remedies } from './remedies';

/** A server's sign-in, on its Overview. Nothing for a server without `auth: oauth`. */
export function SignInCard({ server: { name, auth, status } }: { server: ServerView }): ReactNode {
  const t = useT();
  if (!auth) return null;
  const { grant, failure, missingScopes, store } = auth;
  // The page already says what keeps the server from connecting.
  const remedies = failure?.remedies ?? [];
  const isNews = failure && (failure.cause !== failureOf(status)?.cause || remedies.length > 0);
  return (
    <Card title={t('signIn:title')} actions={<Buttons name={name} auth={auth} />}>
      {isNews && (
        <FailureCallout
          failure={failure}
          tone="warning"
          actions={failure.cause === 'keychain-unavailable' && <FileStoreOffer />}
        />
      )}
      {remedies.length > 0 && <Remedies name={name} remedies={remedies} />}
      {missingScopes.length > 0 && (
        <Callout tone="warning" icon={KeyRound} title={t('signIn:moreScopes.title')}>
          {t('signIn:moreScopes.text', { scopes: printable(missingScopes.join(', ')) })}
        </Callout>
      )}
      {auth.canMoveFromHermes && !auth.signIn && <MoveOffer name={name} />}
      {auth.signIn && <PendingSignIn name={name} signIn={auth.signIn} />}
      {grant && <GrantFacts grant={grant} store={store} />}
      {!grant && !auth.signIn && <Text tone="neutral">{t(`signIn:signedOut.${store}`)}</Text>}
      {auth.replaced > 0 && (
        <Text small tone="neutral">
          {t('signIn:replaced', { count: auth.replaced })}
        </Text>
      )}
    </Card>
  );
}

function Buttons({ name, auth }: { name: string; auth: AuthView }): ReactNode {
  const t = useT();
  const { grant, missingScopes } = auth;
  const isNeeded = !grant || missingScopes.length > 0 || auth.failure?.cause === 'refresh-refused';
  // One button starts and cancels, so that the keyboard's focus stays on it.
  return (
    <Row>
      <Button
        small
        variant={isNeeded && !auth.signIn ? 'primary' : 'default'}
        icon={auth.signIn ? undefined : LogIn}
        onClick={() => (auth.signIn ? void cancelSignIn(name) : signIn(name, { onCard: true }))}
      >
        {t(auth.signIn ? 'common:cancel' : grant ? 'signIn:again' : 'signIn:signIn')}
      </Button>
      {(grant !== null || auth.replaced > 0) && !auth.signIn && (
        <ActionButton small action={() => signOut(name)}>
          {t('signIn:signOut')}
        </ActionButton>
      )}
    </Row>
  );
}

function MoveOffer({ name }: { name: string }): ReactNode {
  const t = useT();
  const move = (
    <ActionButton small action={() => perform('auth.moveFromHermes', { name }, { text: 'signIn:move.done' })}>
      {t('signIn:move.action')}
    </ActionButton>
  );
  return (
    <Callout title={t('signIn:move.title')} actions={move}>
      {t('signIn:move.text')}
    </Callout>
  );
}
