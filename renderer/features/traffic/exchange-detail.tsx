import { Play } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import type { ServerView } from '#shared/server';
import type { TrafficMessage } from '#shared/traffic';
import { useT } from '../../stores/language';
import { openServer } from '../../stores/navigation';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { CodeBlock } from '../../ui/code-block';
import { useFormat } from '../../ui/format';
import { indentJson, sourceAt } from '../../ui/json-text';
import { Fact, Facts, Row, Spacer, Text } from '../../ui/layout';
import { PageBody, Section } from '../../ui/page';
import { printable } from '../../ui/text';
import { useChosenProject } from '../projects/project-chooser';
import { ownToolId } from '../tools/entries';
import { readResult } from '../tools/read-result';
import { LAST_RUNS, TRIED_VALUES } from '../tools/trials';
import { hasFailed, isRefusedProbe, isWaiting, type TrafficExchange } from './exchanges';
import styles from './traffic.module.css';

const LONGEST_TITLE = 200;
const LONGEST_CAUSE = 400;

export function useTitleOf({ first: { kind, method, subject, text } }: TrafficExchange): string {
  const t = useT();
  if (kind === 'junk') return printable(text.slice(0, LONGEST_TITLE));
  return printable([method ?? t('traffic:stray'), subject].filter(Boolean).join(' '));
}

export function ExchangeOutcome({ exchange }: { exchange: TrafficExchange }): ReactNode {
  const t = useT();
  const format = useFormat();
  const { first, answer } = exchange;
  if (first.kind === 'junk') return <Badge tone="warning">{t('traffic:kind.junk')}</Badge>;
  if (isRefusedProbe(exchange)) return <Badge>{t('traffic:probe.badge')}</Badge>;
  if (hasFailed(exchange)) return <Badge tone="danger">{t('traffic:failed')}</Badge>;
  if (isWaiting(exchange)) return <Badge>{t('traffic:waiting')}</Badge>;
  return typeof answer?.ms === 'number' && <span className={styles.took}>{format.duration(answer.ms)}</span>;
}

/** The start of what a failed answer says, which the request would otherwise push out of sight. */
function causeIn({ text }: TrafficMessage): string | undefined {
  const [part] = readResult(sourceAt(text, 'result') ?? text);
  return part?.kind === 'text' ? part.text.slice(0, LONGEST_CAUSE) : undefined;
}

/** Opens the call in Try it, in the project where it was made. */
function runAgain(server: ServerView, { text, project }: TrafficMessage): void {
  const id = ownToolId(server.label, String(JSON.parse(sourceAt(text, 'params', 'name') ?? '""')));
  if (server.project === null && server.scope !== 'machine')
    useChosenProject.setState({ folder: project ?? undefined });
  const place = { server: server.name, part: id };
  TRIED_VALUES.set(sourceAt(text, 'params', 'arguments') ?? '{}', place);
  LAST_RUNS.set(undefined, place);
  openServer(server.name, 'tools', id);
}

export function ExchangeDetail({
  server,
  exchange,
}: {
  server: ServerView;
  exchange: TrafficExchange;
}): ReactNode {
  const t = useT();
  const format = useFormat();
  const title = useTitleOf(exchange);
  const { first, answer, receipt } = exchange;
  const { time, direction, agent, project, instance } = first;
  const isCall = first.kind === 'request' && direction === 'to-server' && first.method === 'tools/call';
  const status = answer?.status ?? receipt?.status ?? first.status;
  const cause = useMemo(
    () => receipt?.failure ?? (answer && hasFailed(exchange) && causeIn(answer)),
    [exchange, answer, receipt],
  );
  const ms = (answer ?? receipt ?? first).ms;
  return (
    <PageBody>
      <Row>
        <h2 className={styles.title}>{first.kind === 'junk' ? t('traffic:kind.junk') : title}</h2>
        <Spacer />
        {isCall && !first.isCut && (
          <Button variant="primary" icon={Play} onClick={() => runAgain(server, first)}>
            {t('traffic:runAgain')}
          </Button>
        )}
      </Row>
      <Facts>
        <Fact label={t(`traffic:direction.${direction}`)}>
          {format.time(time)}.{String(time % 1000).padStart(3, '0')}
          {ms !== null && <Text tone="neutral"> · {t('traffic:took', { time: format.duration(ms) })}</Text>}
        </Fact>
        {agent !== null && <Fact label={t('traffic:agent')}>{printable(agent)}</Fact>}
        {project !== null && <Fact label={t('projectsPage:project')}>{printable(project)}</Fact>}
        {(server.scope !== 'machine' || instance === null) && (
          <Fact label={t('traffic:instance')}>{instance ?? t('traffic:test')}</Fact>
        )}
        {status !== null && <Fact label={t('traffic:status')}>{status}</Fact>}
      </Facts>
      {isRefusedProbe(exchange) && <Callout>{t('traffic:probe.about')}</Callout>}
      {cause && <Callout tone={hasFailed(exchange) ? 'danger' : 'neutral'}>{printable(cause)}</Callout>}
      {isCall && first.text.includes('[REDACTED]') && <Callout>{t('traffic:redacted')}</Callout>}
      <MessageText message={first} />
      {answer && <MessageText message={answer} />}
    </PageBody>
  );
}

function MessageText({ message: { kind, text, bytes, isCut } }: { message: TrafficMessage }): ReactNode {
  const t = useT();
  const format = useFormat();
  const laidOut = useMemo(() => indentJson(text), [text]);
  const title = t(kind === 'junk' ? 'traffic:output' : `traffic:kind.${kind}`);
  const size = format.bytes(bytes);
  return (
    <Section
      title={title}
      actions={
        <Text small tone={isCut ? 'warning' : 'neutral'}>
          {isCut ? t('traffic:cut', { size }) : size}
        </Text>
      }
    >
      <CodeBlock label={title} text={laidOut} />
    </Section>
  );
}
