import {
  CornerUpRight,
  FolderOpen,
  KeyRound,
  Pin,
  Search,
  ShieldAlert,
  Timer,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Failure } from '#shared/failure';
import { textIn } from '#shared/message';
import { isAvoidable, type Advisory, type ServerView } from '#shared/server';
import { useT } from '../../stores/language';
import { ActionButton, Button } from '../../ui/button';
import { setKey, setKeyToFile } from './actions';
import { openFix, type Fix } from './open-fix';

const SHORTEST_RAISED_TIMEOUT = 60;
const UNKNOWN_AUTHORITY = /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/;

/** The advisory to pin or allow next, when that is all it takes to unblock the server. */
export function advisoryOnOffer({ malware }: ServerView): Advisory | undefined {
  return malware?.result === 'malware' && malware.advisories.every(isAvoidable)
    ? malware.advisories[0]
    : undefined;
}

/** The button that mends this failure, where Talaria can. */
export function FixButtons({ server, failure }: { server: ServerView; failure: Failure }): ReactNode {
  const t = useT();
  const { name } = server;
  const { summary } = failure;

  const asks = (label: string, icon: LucideIcon, fix: Fix): ReactNode => (
    <Button small variant="primary" icon={icon} onClick={() => openFix(fix)}>
      {label}
    </Button>
  );
  const does = (label: string, icon: LucideIcon, action: () => Promise<void>): ReactNode => (
    <ActionButton small variant="primary" icon={icon} action={action}>
      {label}
    </ActionButton>
  );

  switch (failure.cause) {
    case 'unset-variable': {
      const [variable = ''] = textIn(summary, 'variable').split(', ');
      return asks(t('fixes:variable'), KeyRound, { kind: 'variable', variable });
    }
    case 'timeout': {
      const seconds = Math.max(Math.ceil(Number(summary.phrase.values.seconds) * 2), SHORTEST_RAISED_TIMEOUT);
      return does(t('fixes:timeout', { seconds }), Timer, () => setKey(name, 'connect_timeout', seconds));
    }
    case 'command-not-found':
    case 'cannot-launch':
      // When it is a script's interpreter that is missing, the evidence names the script too, and `command` is right.
      if (failure.evidence.length > 1) return null;
      return does(t('fixes:program'), FolderOpen, () => setKeyToFile(name, 'command'));
    case 'tls':
      if (!UNKNOWN_AUTHORITY.test(textIn(summary, 'code'))) return null;
      return does(t('fixes:authority'), FolderOpen, () => setKeyToFile(name, 'ssl_verify'));
    case 'endpoint-not-found':
    case 'web-page':
      return asks(t('fixes:endpoint.action'), Search, { kind: 'endpoint', server: name });
    case 'redirected':
      return asks(t('fixes:redirect.action'), CornerUpRight, { kind: 'redirect', server: name });
    case 'risky-command':
      return asks(t('fixes:command.action'), ShieldAlert, { kind: 'command', server: name });
    case 'malware': {
      const advisory = advisoryOnOffer(server);
      if (!advisory) return null;
      return (
        <>
          {asks(t('fixes:pin.action'), Pin, { kind: 'pin', server: name, advisory })}
          <Button small onClick={() => openFix({ kind: 'allow', server: name, advisory })}>
            {t('fixes:allow.action')}
          </Button>
        </>
      );
    }
    default:
      return null;
  }
}
