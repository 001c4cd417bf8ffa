import type { ReactNode } from 'react';
import type { GrantView, TokenStoreKind } from '#shared/auth';
import { useT } from '../../stores/language';
import { Badge } from '../../ui/badge';
import { useFormat } from '../../ui/format';
import { Fact, Facts, Row, Text } from '../../ui/layout';
import { printable } from '../../ui/text';
import { RelativeTime, useNow } from '../../ui/time';

export function GrantFacts({ grant, store }: { grant: GrantView; store: TokenStoreKind }): ReactNode {
  const t = useT();
  const { issuer, scopes, refreshes, refreshedAt } = grant;
  return (
    <Facts>
      <Fact label={t('signIn:facts.issuer')}>
        {issuer === null ? t('signIn:facts.unknownIssuer') : <Text mono>{printable(issuer)}</Text>}
      </Fact>
      <Fact label={t('signIn:facts.scopes')}>
        <Row wrap gap={4}>
          {scopes.length === 0 && t('signIn:facts.defaultScopes')}
          {scopes.map((scope, index) => (
            <Badge key={index} mono>
              {printable(scope)}
            </Badge>
          ))}
        </Row>
      </Fact>
      <Fact label={t('signIn:facts.expires')}>
        <Expiry {...grant} />
      </Fact>
      <Fact label={t('signIn:facts.refreshes')}>
        {refreshedAt === null ? (
          t('signIn:facts.noRefresh')
        ) : (
          <>
            {t('signIn:facts.refreshed', { count: refreshes })} <RelativeTime moment={refreshedAt} />
          </>
        )}
      </Fact>
      <Fact label={t('signIn:facts.store')}>{t(`signIn:store.${store}`)}</Fact>
    </Facts>
  );
}

function Expiry({ expiresAt, renewable }: GrantView): ReactNode {
  const t = useT();
  const format = useFormat();
  const now = useNow(15_000);
  if (expiresAt === null) return t('signIn:expiry.unknown');
  const outlook = expiresAt > now ? 'signIn:expiry.renewsItself' : 'signIn:expiry.renewsAtNextUse';
  return (
    <>
      {format.dateTime(expiresAt)}{' '}
      <Text tone="neutral">· {t(renewable ? outlook : 'signIn:expiry.final')}</Text>
    </>
  );
}
