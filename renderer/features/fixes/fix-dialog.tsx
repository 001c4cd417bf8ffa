import type { ReactNode } from 'react';
import { SecretDialog } from '../settings/secret-dialog';
import { CommandDialog } from './command-dialog';
import { AllowDialog, PinDialog } from './malware-dialogs';
import { closeFix, type Fix } from './open-fix';
import { EndpointDialog, RedirectDialog } from './url-dialogs';

export function FixDialog({ fix }: { fix: Fix }): ReactNode {
  switch (fix.kind) {
    case 'variable':
      return <SecretDialog name={fix.variable} onSaved={closeFix} onClose={closeFix} />;
    case 'endpoint':
      return <EndpointDialog server={fix.server} />;
    case 'redirect':
      return <RedirectDialog server={fix.server} />;
    case 'command':
      return <CommandDialog server={fix.server} />;
    case 'pin':
      return <PinDialog server={fix.server} advisory={fix.advisory} />;
    case 'allow':
      return <AllowDialog server={fix.server} advisory={fix.advisory} />;
  }
}
