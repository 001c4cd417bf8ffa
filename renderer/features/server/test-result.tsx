import type { ReactNode } from 'react';
import type { AttemptStep, TestReport } from '#shared/server';
import { sentenceOf, useT } from '../../stores/language';
import type { ActionStatus } from '../../stores/use-action';
import { Indicator } from '../../ui/badge';
import { Callout } from '../../ui/callout';
import { CodeBlock } from '../../ui/code-block';
import { Disclosure } from '../../ui/disclosure';
import { useFormat } from '../../ui/format';
import { Row, Spacer, Stack, Text } from '../../ui/layout';
import { FailureCallout } from '../servers/failure-callout';

/** A trial connection to a saved server, or to one that a form describes. */
export type TestStatus = ActionStatus<'servers.test'> | ActionStatus<'config.test'>;

export function TestResult({ status }: { status: TestStatus }): ReactNode {
  const t = useT();
  if (status.state === 'running') return <TestProgress steps={[...new Set(status.reports)]} />;
  if (status.state === 'failed') return <Callout tone="danger">{t(sentenceOf(status.error))}</Callout>;
  if (status.state !== 'done') return null;
  const { result } = status;
  if ('steps' in result) return <TestOutcome report={result} />;
  if (result.kind === 'tested') return <TestOutcome report={result.report} />;
  const reasons = result.problems.length > 0 ? result.problems : [result.reason];
  return <Callout tone="danger">{reasons.map((reason) => t(reason)).join(' ')}</Callout>;
}

/** The steps begun so far, of which the last is still running. */
function TestProgress({ steps }: { steps: AttemptStep[] }): ReactNode {
  const t = useT();
  return (
    <Stack gap={8}>
      {steps.map((step) => (
        <Indicator
          key={step}
          tone={step === steps.at(-1) ? 'accent' : 'success'}
          icon={step === steps.at(-1) ? 'busy' : undefined}
        >
          {t(`server:test.step.${step}`)}
        </Indicator>
      ))}
    </Stack>
  );
}

function TestOutcome({ report: { steps, failure, connection, tools } }: { report: TestReport }): ReactNode {
  const t = useT();
  const format = useFormat();
  return (
    <>
      <Stack gap={8}>
        {steps.map(({ step, ms, ok }, index) => (
          <Row key={index}>
            <Indicator tone={ok ? 'success' : 'danger'}>{t(`server:test.step.${step}`)}</Indicator>
            <Spacer />
            <Text tone="neutral">
              {ok ? format.duration(ms) : t('server:test.failedAfter', { time: format.duration(ms) })}
            </Text>
          </Row>
        ))}
      </Stack>
      {failure ? (
        <FailureCallout failure={failure} />
      ) : (
        <Callout tone="success" title={t('server:test.passed', { count: tools.length })}>
          {connection &&
            `${connection.serverName} ${connection.serverVersion} · MCP ${connection.protocolVersion}`}
          {tools.length > 0 && (
            <Disclosure label={t('server:test.tools')}>
              <CodeBlock label={t('server:test.tools')} text={tools.map((tool) => tool.name).join('\n')} />
            </Disclosure>
          )}
        </Callout>
      )}
    </>
  );
}
