import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActivityEvent } from '#shared/activity';
import { parseServerId } from '#shared/server-id';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { openServer } from '../../stores/navigation';
import { useQuery } from '../../stores/use-query';
import { Button, IconButton } from '../../ui/button';
import { CodeBlock, CopyButton } from '../../ui/code-block';
import { useFormat } from '../../ui/format';
import { indentJson } from '../../ui/json-text';
import { Fact, Facts, Row, Spacer, Text } from '../../ui/layout';
import { PageBody, Section } from '../../ui/page';
import { Loaded } from '../../ui/states';
import { printable } from '../../ui/text';
import { RefreshDetail } from '../refresh/refresh-detail';
import { FailureCallout } from '../servers/failure-callout';
import styles from './activity.module.css';
import { errorOf, EventMark, projectOfEvent, summaryOf } from './event-summary';

export function EventDetail({ event, onClose }: { event: ActivityEvent; onClose: () => void }): ReactNode {
  const t = useT();
  const isConfigured = useSlice('serverNames').includes(event.server);
  return (
    <section className={styles.detail} aria-label={t('activity:detail')}>
      <Row gap={4}>
        <EventMark event={event} />
        <Spacer />
        {isConfigured && (
          <Button small variant="ghost" onClick={() => openServer(event.server)}>
            {t('activity:openServer')}
          </Button>
        )}
        <CopyButton text={() => JSON.stringify(event, null, 2)} label={t('activity:copy')} />
        <IconButton small icon={X} label={t('common:close')} onClick={onClose} />
      </Row>
      {event.kind === 'refresh' ? (
        <RefreshDetail refresh={event} />
      ) : (
        <PageBody>
          <EventFacts event={event} />
          <Particulars event={event} />
        </PageBody>
      )}
    </section>
  );
}

function EventFacts({ event }: { event: ActivityEvent }): ReactNode {
  const t = useT();
  const format = useFormat();
  const project = projectOfEvent(event);
  return (
    <Facts>
      <Fact label={t('activity:column.time')}>{format.dateTime(event.time)}</Fact>
      <Fact label={t('activity:column.server')}>{printable(parseServerId(event.server).name)}</Fact>
      {project !== null && <Fact label={t('projectsPage:project')}>{printable(project)}</Fact>}
      {'tool' in event && (
        <Fact label={t('activity:tool')}>
          <Text mono>{printable(event.tool)}</Text>
        </Fact>
      )}
      {'agent' in event && <Fact label={t('activity:column.agent')}>{printable(event.agent)}</Fact>}
      {'outcome' in event && (
        <Fact label={t('activity:filter.outcome')}>{t(`activity:outcome.${event.outcome}`)}</Fact>
      )}
      {event.kind === 'sampling' && event.via !== null && (
        <>
          <Fact label={t('activity:answeredBy')}>
            {printable(event.model ?? t(`activity:via.${event.via}`))}
          </Fact>
          <Fact label={t('activity:spent')}>{t('activity:tokens', { count: event.tokens })}</Fact>
        </>
      )}
      {'ms' in event && <Fact label={t('activity:column.duration')}>{format.duration(event.ms)}</Fact>}
      {/* A call that was never sent has a wait of 0. */}
      {event.kind === 'call' &&
        event.waitedMs !== undefined &&
        (event.waitedMs > 0 || event.outcome === 'ok') && (
          <Fact label={t('activity:waited')}>
            {t('activity:waitedFor', { time: format.duration(event.waitedMs) })}
          </Fact>
        )}
      {!('tool' in event || 'text' in event || 'outcome' in event) && (
        <Fact label={t('activity:column.what')}>{printable(summaryOf(event, t))}</Fact>
      )}
    </Facts>
  );
}

function Block({ title, text }: { title: string; text: string }): ReactNode {
  return (
    <Section title={title}>
      <CodeBlock label={title} text={text} />
    </Section>
  );
}

function Particulars({ event }: { event: ActivityEvent }): ReactNode {
  const t = useT();
  if ('failure' in event)
    return (
      event.failure && (
        <FailureCallout failure={event.failure} tone={event.level === 'error' ? 'danger' : 'warning'} />
      )
    );
  if ('text' in event) return <CodeBlock label={t(`activity:kind.${event.kind}`)} text={event.text} />;
  if (event.kind === 'finding')
    return (
      <Section title={t(event.finding.rule)} description={printable(event.finding.where)}>
        <CodeBlock label={t(event.finding.rule)} text={event.finding.match} />
      </Section>
    );
  const error = errorOf(event, t);
  return (
    <>
      {error && <Block title={t('activity:error')} text={error} />}
      {event.kind === 'call' && <KeptPayloads id={event.id} />}
    </>
  );
}

function KeptPayloads({ id }: { id: number }): ReactNode {
  const t = useT();
  const { keepPayloads } = useSlice('settings');
  const query = useQuery('history.page', {
    after: id - 1,
    before: id + 1,
    order: 'oldest',
    limit: 1,
    withPayloads: true,
  });
  return (
    <Loaded query={query}>
      {({ events: [event] }) =>
        event?.payloads ? (
          <>
            <Block title={t('activity:arguments')} text={indentJson(event.payloads.arguments)} />
            <Block title={t('activity:result')} text={indentJson(event.payloads.result)} />
          </>
        ) : (
          <Text tone="neutral">{t(keepPayloads ? 'activity:notKeptThen' : 'activity:notKept')}</Text>
        )
      }
    </Loaded>
  );
}
