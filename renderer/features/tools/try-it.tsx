import { Play } from 'lucide-react';
import { createContext, use, type ReactNode } from 'react';
import type { CallProgress } from '#shared/contract/servers';
import type { JsonObject } from '#shared/json';
import { folderName } from '#shared/server-id';
import { sentenceOf, useT } from '../../stores/language';
import { useAction } from '../../stores/use-action';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Stack, Text } from '../../ui/layout';
import { Meter } from '../../ui/meter';
import { Card } from '../../ui/page';
import { SchemaForm } from '../../ui/schema-form/schema-form';
import { shortcutLabel } from '../../ui/shortcut';
import { Boundary } from '../../ui/states';
import { printable } from '../../ui/text';
import { Tooltip } from '../../ui/tooltip';
import { CallResult } from './call-result';

/** The project in which calls are made, if any. */
export const FolderToTryIn = createContext<string | undefined>(undefined);

interface TryItProps {
  /** The exposed name of the tool to call. */
  tool: string;
  schema: JsonObject;
  /** Turns what the form holds into the tool's arguments. */
  wrap?: (json: string) => string;
}

function reveal(outcome: HTMLElement | null): void {
  outcome?.scrollIntoView({ block: 'nearest' });
}

export function TryIt({ tool, schema, wrap = (json) => json }: TryItProps): ReactNode {
  const t = useT();
  const { status, run, cancel } = useAction('tools.call');
  const folder = use(FolderToTryIn);
  const running = status.state === 'running';
  return (
    <>
      <Card
        title={t('tools:try.title')}
        description={folder && t('projectsPage:runsIn', { name: printable(folderName(folder)) })}
      >
        <SchemaForm
          allowRaw
          schema={schema}
          onSubmit={(json) => void run({ name: tool, argumentsJson: wrap(json), folder })}
        >
          <Tooltip text={shortcutLabel('↵')}>
            <Button type="submit" variant="primary" icon={Play} busy={running}>
              {t('tools:try.run')}
            </Button>
          </Tooltip>
          {running && <Button onClick={cancel}>{t('common:cancel')}</Button>}
        </SchemaForm>
      </Card>
      {status.state !== 'idle' && (
        <div key={status.state} ref={reveal} style={{ scrollMargin: 16 }}>
          {status.state === 'running' && <Progress report={status.reports.at(-1)} />}
          {status.state === 'cancelled' && <Callout>{t('tools:try.cancelled')}</Callout>}
          {status.state === 'failed' && <Callout tone="danger">{t(sentenceOf(status.error))}</Callout>}
          {status.state === 'done' && (
            <Boundary>
              <CallResult reply={status.result} />
            </Boundary>
          )}
        </div>
      )}
    </>
  );
}

function Progress({ report }: { report: CallProgress | undefined }): ReactNode {
  const t = useT();
  const { progress = 0, total, message } = report ?? {};
  const count = total ? t('tools:try.progress', { progress, total }) : t('tools:try.waiting');
  return (
    <Stack gap={6}>
      <Meter
        role="progressbar"
        label={t('tools:try.waiting')}
        value={total ? progress : null}
        max={total ?? 1}
      />
      <Text small truncate tone="neutral">
        {message ? `${count} · ${message}` : count}
      </Text>
    </Stack>
  );
}
