import { ExternalLink, ShieldBan, ShieldCheck, ShieldQuestionMark } from 'lucide-react';
import type { ReactNode } from 'react';
import { lifespanRules } from '#shared/lifespan';
import type { MalwareVerdict, ServerView } from '#shared/server';
import { useT } from '../../../stores/language';
import { perform } from '../../../stores/perform';
import { Badge, Indicator } from '../../../ui/badge';
import { ActionButton } from '../../../ui/button';
import { CopyButton } from '../../../ui/code-block';
import { Fact, Facts, Row, Stack, Text } from '../../../ui/layout';
import { Card } from '../../../ui/page';
import { RelativeTime } from '../../../ui/time';
import { stateInWords } from '../../servers/indicators';
import styles from './overview.module.css';

export function ConnectionCard({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const { connection, target, malware } = server;
  const { stored, ...counts } = server.tools;
  const transport = connection?.transport ?? server.transport;
  const rules = lifespanRules(server.lifespan);
  return (
    <Card title={t('server:connection.title')}>
      <Facts>
        <Fact label={t('servers:column.state')}>
          {stateInWords(t, server.status.state, server.isInstalling)}{' '}
          <Text tone="neutral">
            · <RelativeTime moment={server.since} />
          </Text>
        </Fact>
        {rules.length > 0 && (
          <Fact label={t('server:connection.lifespan')}>
            {rules.map((rule) => (
              <p key={rule.phrase.id}>{t(rule)}</p>
            ))}
          </Fact>
        )}
        {transport && (
          <>
            <Fact label={t(transport === 'stdio' ? 'server:connection.command' : 'server:connection.url')}>
              <div className={styles.target}>
                <code title={target}>{target}</code>
                <CopyButton text={target} />
              </div>
            </Fact>
            <Fact label={t('server:connection.protocol')}>
              {t(`servers:transport.${transport}`)}
              {connection && ` · MCP ${connection.protocolVersion}`}
            </Fact>
          </>
        )}
        {connection && (
          <Fact label={t('servers:column.server')}>
            <Text truncate>{`${connection.serverName} ${connection.serverVersion}`}</Text>
          </Fact>
        )}
        {typeof connection?.pid === 'number' && (
          <Fact label={t('server:connection.pid')}>{connection.pid}</Fact>
        )}
        {counts.total > 0 && (
          <Fact label={t('servers:column.tools')}>
            {t('server:connection.tools', counts)}
            {stored && <Text tone="neutral"> · {t('servers:stored')}</Text>}
          </Fact>
        )}
        {malware && (
          <Fact label={t('server:malware.title')}>
            <MalwareBadge verdict={malware} />
          </Fact>
        )}
        {connection && connection.variables.length > 0 && (
          <Fact label={t('server:connection.variables')}>
            <Row gap={4} wrap>
              {connection.variables.map((name) => (
                <Badge key={name} mono>
                  {name}
                </Badge>
              ))}
            </Row>
          </Fact>
        )}
      </Facts>
    </Card>
  );
}

export function MalwareBadge({ verdict }: { verdict: MalwareVerdict }): ReactNode {
  const t = useT();
  switch (verdict.result) {
    case 'clean':
      return (
        <Indicator tone="success" icon={ShieldCheck}>
          {t('server:malware.clean', { packages: verdict.packages.map(({ name }) => name).join(', ') })}
        </Indicator>
      );
    case 'not-checked':
      return (
        <Indicator tone={verdict.reason === 'unreachable' ? 'warning' : 'neutral'} icon={ShieldQuestionMark}>
          {t(`server:malware.${verdict.reason}`)}
        </Indicator>
      );
    case 'allowed':
      return (
        <Indicator tone="warning">
          {t('fixes:allowed.verdict', { advisories: verdict.advisories.map(({ id }) => id).join(', ') })}
        </Indicator>
      );
    case 'malware':
      return (
        <Stack gap={8}>
          {verdict.advisories.map(({ id, summary, versions, package: { name } }) => (
            <Stack key={`${name} ${id}`} gap={4}>
              <Indicator tone="danger" icon={ShieldBan}>
                {summary || name}
              </Indicator>
              <Text small tone="neutral">
                {versions
                  ? t('server:malware.versions', { versions: versions.join(', ') })
                  : t('server:malware.allVersions')}
              </Text>
              <ActionButton
                small
                icon={ExternalLink}
                action={() =>
                  perform('desktop.openLink', {
                    url: `https://osv.dev/vulnerability/${encodeURIComponent(id)}`,
                  })
                }
              >
                {id}
              </ActionButton>
            </Stack>
          ))}
        </Stack>
      );
  }
}
