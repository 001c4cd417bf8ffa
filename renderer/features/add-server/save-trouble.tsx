import type { ReactNode } from 'react';
import { sentenceOf, useT } from '../../stores/language';
import type { ActionStatus } from '../../stores/use-action';
import { Callout } from '../../ui/callout';
import { InView } from './in-view';

/** Why nothing was saved. */
export function SaveTrouble({
  status,
}: {
  status: ActionStatus<'config.submit'> | ActionStatus<'secrets.moveOut'>;
}): ReactNode {
  const t = useT();
  const result = status.state === 'done' && 'reason' in status.result ? status.result : undefined;
  const reason = status.state === 'failed' ? sentenceOf(status.error) : result?.reason;
  if (!reason) return null;
  return (
    <InView>
      <Callout
        tone="danger"
        title={result?.kind === 'no-keychain' ? t('addServer:place.noKeychain') : undefined}
      >
        {t(reason)}
      </Callout>
    </InView>
  );
}
