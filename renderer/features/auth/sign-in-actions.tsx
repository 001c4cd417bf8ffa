import { KeyRound, LogIn } from 'lucide-react';
import type { ReactNode } from 'react';
import { failureOf, type ServerView } from '#shared/server';
import { useT } from '../../stores/language';
import { openServer } from '../../stores/navigation';
import { Badge } from '../../ui/badge';
import { ActionButton, Button } from '../../ui/button';
import { cancelSignIn, signIn, turnOnOAuth } from './actions';
import { FileStoreOffer } from './file-store-dialog';

/** Signing in is all that this server lacks, so trying again without it leads nowhere. */
export const isSignedOut = ({ status }: ServerView): boolean => failureOf(status)?.cause === 'sign-in-needed';

/** The buttons that mend a server's trouble with signing in. Nothing for any other trouble. */
export function SignInActions({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const { name, status, auth } = server;
  const cause = failureOf(status)?.cause;
  if (cause === 'keychain-unavailable') return <FileStoreOffer />;
  if (!auth && cause === 'unauthorized') {
    return (
      <ActionButton small variant="primary" icon={LogIn} action={() => turnOnOAuth(name)}>
        {t('signIn:turnOn')}
      </ActionButton>
    );
  }
  if (!auth || status.state !== 'needs-auth') return null;
  return (
    <>
      <Button
        small
        variant={auth.signIn ? 'default' : 'primary'}
        icon={auth.signIn ? undefined : LogIn}
        onClick={() => (auth.signIn ? openServer(name) : signIn(name))}
      >
        {t(auth.signIn ? 'signIn:showPending' : 'signIn:signIn')}
      </Button>
      {auth.signIn && (
        <ActionButton small action={() => cancelSignIn(name)}>
          {t('common:cancel')}
        </ActionButton>
      )}
    </>
  );
}

/** For a server that works, but has tools that need another sign-in. */
export function MissingScopesBadge({ server: { auth } }: { server: ServerView }): ReactNode {
  const t = useT();
  if (!auth?.missingScopes.length) return null;
  return (
    <Badge tone="warning" icon={KeyRound}>
      {t('signIn:moreScopes.badge')}
    </Badge>
  );
}
