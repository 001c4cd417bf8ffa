import type { ReactNode } from 'react';
import type { ServerView } from '#shared/server';
import { useT } from '../../stores/language';
import { useQuery } from '../../stores/use-query';
import { ActionButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { ErrorState } from '../../ui/states';
import { revoke } from './actions';

/** The advisories that this server's packages are let past, whether or not it runs. */
export function AllowedAdvisories({ server: { name, since, target } }: { server: ServerView }): ReactNode {
  const t = useT();
  const allowed = useQuery('malware.allowances', { name }, `${since} ${target}`);
  if (allowed.state === 'loading') return null;
  if (allowed.state === 'failed') return <ErrorState error={allowed.error} onRetry={allowed.reload} />;
  return allowed.data.map((allowance) => (
    <Callout
      key={`${allowance.name} ${allowance.advisory}`}
      tone="warning"
      title={t('fixes:allowed.title', allowance)}
      actions={
        <ActionButton small action={() => revoke(allowance).then(allowed.reload)}>
          {t('fixes:allowed.revoke')}
        </ActionButton>
      }
    >
      {t('fixes:allowed.about')}
    </Callout>
  ));
}
