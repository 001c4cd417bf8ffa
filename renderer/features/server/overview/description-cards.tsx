import type { ReactNode } from 'react';
import type { ServerDescription } from '#shared/inspection';
import { isObject } from '#shared/json';
import type { ServerView } from '#shared/server';
import { useSlice } from '../../../stores/host';
import { useT } from '../../../stores/language';
import { openServer } from '../../../stores/navigation';
import { useQuery } from '../../../stores/use-query';
import { Badge } from '../../../ui/badge';
import { Button } from '../../../ui/button';
import { CodeBlock } from '../../../ui/code-block';
import { Fact, Facts, Row, Stack, Text } from '../../../ui/layout';
import { Card } from '../../../ui/page';
import { printable } from '../../../ui/text';
import { ownToolId } from '../../tools/entries';
import styles from './overview.module.css';

const MOST_CAPABILITIES = 30;

const shortName = (name: string): string => printable(name.slice(0, 80));

/** What the server says of itself, and what is wrong with its schemas. Nothing until it has listed. */
export function DescriptionCards({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const revision = `${useSlice('catalog').revision} ${server.status.state}`;
  const query = useQuery('servers.describe', { name: server.name }, revision);
  if (query.state !== 'ready' || !query.data) return null;
  const { capabilities, instructions } = query.data;
  return (
    <>
      <Card title={t('server:offers.title')}>
        <Facts>
          <Fact label={t('server:offers.capabilities')}>
            <Capabilities capabilities={capabilities} />
          </Fact>
          <Fact label={t('server:offers.instructions')}>
            {instructions ? (
              <div className={styles.instructions}>
                <CodeBlock label={t('server:offers.instructions')} text={instructions} />
              </div>
            ) : (
              <Text tone="neutral">{t('server:offers.none')}</Text>
            )}
          </Fact>
          {query.data.problemCount === 0 && server.tools.total > 0 && (
            <Fact label={t('server:schemas.title')}>{t('server:schemas.fine')}</Fact>
          )}
        </Facts>
      </Card>
      {query.data.problemCount > 0 && <SchemaProblems server={server} {...query.data} />}
    </>
  );
}

function Capabilities({ capabilities }: Pick<ServerDescription, 'capabilities'>): ReactNode {
  const t = useT();
  const announced = (group: unknown): [string, unknown][] =>
    Object.entries(isObject(group) ? group : {})
      .filter(([, value]) => value)
      .slice(0, MOST_CAPABILITIES);
  const all = announced(capabilities);
  if (all.length === 0) return <Text tone="neutral">{t('server:offers.none')}</Text>;
  return (
    <div className={styles.capabilities}>
      {all.map(([name, options]) => (
        <Row key={name} gap={6} wrap>
          <Badge mono>{shortName(name)}</Badge>
          <Text small tone="neutral">
            {announced(options)
              .map(([option]) => shortName(option))
              .join(', ')}
          </Text>
        </Row>
      ))}
    </div>
  );
}

function SchemaProblems({
  server,
  problems,
  problemCount,
}: ServerDescription & { server: ServerView }): ReactNode {
  const t = useT();
  return (
    <Card title={t('server:schemas.title')} description={t('server:schemas.about', { count: problemCount })}>
      <ul className={styles.problems}>
        {problems.map(({ tool, rule, where }, index) => (
          <li key={index}>
            <Stack gap={2}>
              <Text>
                <Text strong>{shortName(tool)}</Text>{' '}
                <Text mono tone="neutral">
                  {printable(where.slice(0, 300))}
                </Text>
              </Text>
              <Text>{t(`server:schemas.rule.${rule}`)}</Text>
            </Stack>
            <Button small onClick={() => openServer(server.name, 'tools', ownToolId(server.label, tool))}>
              {t('server:schemas.open')}
            </Button>
          </li>
        ))}
      </ul>
      {problemCount > problems.length && t('common:andMore', { count: problemCount - problems.length })}
    </Card>
  );
}
