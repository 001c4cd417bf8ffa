import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { serverTitle } from '#shared/server-id';
import type { FailedUpdate, UpdatePreview, UpdateStep } from '#shared/updates';
import { sentenceOf, useT } from '../../stores/language';
import { toast, toastError } from '../../stores/toasts';
import { useAction } from '../../stores/use-action';
import { Indicator } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { Stack, Text } from '../../ui/layout';
import { useArmed } from '../../ui/presses';
import { openDialog } from '../../ui/window-dialog';
import { useFolderFor } from '../projects/project-chooser';
import { changesOf } from '../refresh/refresh-detail';
import { FailureCallout } from '../servers/failure-callout';
import { PreviewSummary, ToolDifferences } from './preview';
import { useVersionOf } from './versions';

const PORTION = 30;

interface UpdateDialogProps {
  server: string;
  undo: boolean;
  onClose: () => void;
}

export function openUpdate(server: string, { undo } = { undo: false }): void {
  openDialog(({ onClose }) => <UpdateDialog server={server} undo={undo} onClose={onClose} />);
}

/** Tries the other version as it opens, and switches only when asked. Closing it cancels the try. */
function UpdateDialog({ server, undo, onClose }: UpdateDialogProps): ReactNode {
  const t = useT();
  const folder = useFolderFor(server);
  const known = useVersionOf(server);
  const trying = useAction('updates.preview');
  const applying = useAction('updates.apply');
  const [shown, setShown] = useState(PORTION);
  const name = serverTitle(server);

  const tryIt = (): void => {
    applying.reset();
    void trying.run({ name: server, folder, undo });
  };
  const tryAtFirst = useEffectEvent(() => void trying.run({ name: server, folder, undo }));
  useEffect(() => tryAtFirst(), []);

  const apply = async ({ id, changes, to }: UpdatePreview): Promise<void> => {
    // Tools that were never on show stay held.
    const end = await applying.run({ id, accept: changesOf(changes).length <= shown });
    if (end.state !== 'done' || end.result.kind !== 'switched') return;
    onClose();
    const goBack = { label: 'common:undo' as const, run: () => openUpdate(server, { undo: true }) };
    const text = to === null ? 'updates:undone' : 'updates:switched';
    toast({ text, values: { name, version: to ?? '' }, tone: 'success', action: undo ? undefined : goBack });
  };

  const isSwitching = applying.status.state === 'running';
  const status = applying.status.state === 'idle' || isSwitching ? trying.status : applying.status;
  const outcome = status.state === 'done' ? status.result : undefined;
  const preview = outcome?.kind === 'ready' ? outcome : undefined;
  // Switching approves the changed tools, so clicks made while waiting for them must not count.
  const isArmed = useArmed(String(preview?.id));
  const canSwitch = preview && !preview.byHand;
  const version = preview ? preview.to : undo ? known?.undo?.version : known?.latest;
  const hasFailed = status.state === 'failed' || outcome?.kind === 'failed';
  const footer = (
    <>
      {hasFailed && <Button onClick={tryIt}>{t('updates:tryAgain')}</Button>}
      <Button disabled={isSwitching} onClick={onClose}>
        {t(status.state === 'running' || canSwitch ? 'common:cancel' : 'common:done')}
      </Button>
      {/* It is there from the start, or it would appear under a pointer that is on its way to Cancel. */}
      {(canSwitch || status.state === 'running') && (
        <Button
          variant={preview?.findings.length ? 'default' : 'primary'}
          disabled={!preview || !isArmed}
          busy={isSwitching}
          onClick={() => preview && void apply(preview).catch(toastError)}
        >
          {version
            ? t(undo ? 'updates:backTo' : 'updates:updateTo', { version })
            : t(undo ? 'updates:card.undo' : 'updates:title', { name })}
        </Button>
      )}
    </>
  );
  return (
    <Dialog
      wide
      title={t(undo ? 'updates:undoTitle' : 'updates:title', { name })}
      footer={footer}
      // A switch cannot be stopped halfway, and its outcome must be seen.
      onClose={isSwitching ? () => undefined : onClose}
    >
      {trying.status.state === 'running' && <Progress steps={[...new Set(trying.status.reports)]} />}
      {status.state === 'failed' && <Callout tone="danger">{t(sentenceOf(status.error))}</Callout>}
      {outcome?.kind === 'failed' && <Stayed name={name} {...outcome} />}
      {outcome?.kind === 'current' && (
        <Callout tone="success">{t('updates:upToDate', { name, version: outcome.to ?? '' })}</Callout>
      )}
      {preview && <PreviewSummary {...preview} />}
      {preview && <ToolDifferences {...preview} shown={shown} onMore={() => setShown(shown + PORTION)} />}
    </Dialog>
  );
}

/** The steps begun so far, of which the last is still running. */
function Progress({ steps }: { steps: UpdateStep[] }): ReactNode {
  const t = useT();
  return (
    <Stack gap={8}>
      <Text tone="neutral">{t('updates:trying')}</Text>
      {steps.map((step) => (
        <Indicator
          key={step}
          tone={step === steps.at(-1) ? 'accent' : 'success'}
          icon={step === steps.at(-1) ? 'busy' : undefined}
        >
          {t(step === 'look-up' ? 'updates:lookUp' : `server:test.step.${step}`)}
        </Indicator>
      ))}
    </Stack>
  );
}

function Stayed({ name, to, failure }: FailedUpdate & { name: string }): ReactNode {
  const t = useT();
  return (
    <>
      <p>{t(to === null ? 'updates:stays' : 'updates:failed', { name, version: to ?? '' })}</p>
      <FailureCallout failure={failure} />
    </>
  );
}
