import { Play } from 'lucide-react';
import { createContext, use, type ReactNode } from 'react';
import type { InputOf } from '#shared/contract/index';
import type { CallProgress } from '#shared/contract/servers';
import type { JsonObject } from '#shared/json';
import { folderName } from '#shared/server-id';
import type { KeptKey } from '../../stores/kept';
import { sentenceOf, useT } from '../../stores/language';
import { useAction, type ActionStatus } from '../../stores/use-action';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Stack, Text } from '../../ui/layout';
import { Meter } from '../../ui/meter';
import { Card } from '../../ui/page';
import { SchemaForm } from '../../ui/schema-form/schema-form';
import type { Suggest } from '../../ui/schema-form/suggestions';
import { shortcutLabel } from '../../ui/shortcut';
import { Boundary } from '../../ui/states';
import { printable } from '../../ui/text';
import { Tooltip } from '../../ui/tooltip';
import { CallResult } from './call-result';
import { keepRun, LAST_RUNS, TRIED_VALUES } from './trials';

/** The project in which calls are made, if any. */
export const FolderToTryIn = createContext<string | undefined>(undefined);

type TriedMethod = 'tools.call' | 'servers.request';

/** A run that is under way or has ended. Before the first, it is the last one that was kept. */
interface OpenTrial {
  place: KeptKey;
  status: ActionStatus<TriedMethod>;
  /** It was made before this form was opened. */
  isEarlier: boolean;
  cancel: () => void;
}

export function useTrial<Name extends TriedMethod>(
  place: KeptKey,
  method: Name,
): OpenTrial & { run: (input: InputOf<Name>) => void } {
  const { status, run, cancel } = useAction<TriedMethod>(method);
  const folder = use(FolderToTryIn);
  const last = LAST_RUNS.get(place);
  const isEarlier = status.state === 'idle' && last !== undefined && last.folder === folder;
  const keep = (end: ActionStatus<TriedMethod>): void => {
    if (end.state === 'done') keepRun({ reply: end.result, folder }, place);
  };
  return {
    place,
    status: isEarlier ? { state: 'done', result: last.reply } : status,
    isEarlier,
    cancel,
    run: (input) => void run(input).then(keep),
  };
}

interface TryItProps {
  trial: OpenTrial;
  schema: JsonObject;
  isTool?: boolean;
  suggest?: Suggest;
  onSubmit: (json: string) => void;
  /** Controls that follow Run. */
  children?: ReactNode;
}

function reveal(outcome: HTMLElement | null): void {
  outcome?.scrollIntoView({ block: 'nearest' });
}

export function TryIt({ trial, schema, isTool, suggest, onSubmit, children }: TryItProps): ReactNode {
  const t = useT();
  const { place, status, isEarlier, cancel } = trial;
  const folder = use(FolderToTryIn);
  const running = status.state === 'running';
  return (
    <>
      <Card
        title={t('tools:try.title')}
        description={folder && t('projectsPage:runsIn', { name: printable(folderName(folder)) })}
      >
        <SchemaForm
          allowRaw={isTool}
          schema={schema}
          initial={TRIED_VALUES.get(place)}
          suggest={suggest}
          onChange={(json) => TRIED_VALUES.set(json, place)}
          onSubmit={onSubmit}
        >
          <Tooltip text={shortcutLabel('↵')}>
            <Button type="submit" variant="primary" icon={Play} busy={running}>
              {t('tools:try.run')}
            </Button>
          </Tooltip>
          {children}
          {running && <Button onClick={cancel}>{t('common:cancel')}</Button>}
        </SchemaForm>
      </Card>
      {status.state !== 'idle' && (
        <div key={status.state} ref={isEarlier ? undefined : reveal} style={{ scrollMargin: 16 }}>
          {status.state === 'running' && <Progress report={status.reports.at(-1)} />}
          {status.state === 'cancelled' && <Callout>{t('tools:try.cancelled')}</Callout>}
          {status.state === 'failed' && <Callout tone="danger">{t(sentenceOf(status.error))}</Callout>}
          {status.state === 'done' && (
            <Boundary>
              <CallResult reply={status.result} isTool={isTool} isEarlier={isEarlier} />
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
