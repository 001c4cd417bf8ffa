import { Stethoscope } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { AttemptStep, TestReport } from '#shared/server';
import { sentenceOf, useT } from '../../stores/language';
import { useAction } from '../../stores/use-action';
import { Indicator } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { CodeBlock } from '../../ui/code-block';
import { Dialog } from '../../ui/dialog';
import { Disclosure } from '../../ui/disclosure';
import { useFormat } from '../../ui/format';
import { Row, Spacer, Stack, Text } from '../../ui/layout';
import { FailureCallout } from '../servers/failure-callout';

export function TestConnection({ name }: { name: string }): ReactNode {
  const t = useT();
  const { status, run, reset } = useAction('servers.test');
  const [begun, setBegun] = useState<AttemptStep[]>([]);
  const start = (): void => {
    setBegun([]);
    void run({ name }, (step) => setBegun((steps) => (steps.includes(step) ? steps : [...steps, step])));
  };
  const running = status.state === 'running';
  const footer = (
    <>
      {!running && <Button onClick={start}>{t('server:test.again')}</Button>}
      <Button variant={running ? 'default' : 'primary'} onClick={reset}>
        {t(running ? 'common:cancel' : 'common:done')}
      </Button>
    </>
  );

  return (
    <>
      <Button icon={Stethoscope} onClick={start}>
        {t('server:test.action')}
      </Button>
      {status.state !== 'idle' && (
        <Dialog title={t('server:test.title', { name })} footer={footer} onClose={reset}>
          <Text tone="neutral">{t('server:test.about')}</Text>
          {running && <TestProgress steps={begun} />}
          {status.state === 'done' && <TestOutcome report={status.result} />}
          {status.state === 'failed' && <Callout tone="danger">{t(sentenceOf(status.error))}</Callout>}
        </Dialog>
      )}
    </>
  );
}

/** The steps begun so far, of which the last is still running. */
export function TestProgress({ steps }: { steps: AttemptStep[] }): ReactNode {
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

export function TestOutcome({
  report: { steps, failure, connection, tools },
}: {
  report: TestReport;
}): ReactNode {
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
