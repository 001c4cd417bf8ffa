import { useEffect, useId, useRef, useState, type ReactNode } from 'react';
import type { SecretPlace } from '#shared/secrets';
import { sentenceOf, useT } from '../../stores/language';
import { openServer } from '../../stores/navigation';
import { useQuery } from '../../stores/use-query';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { Row, Text } from '../../ui/layout';
import { useArmed } from '../../ui/presses';
import { ErrorState, Loading } from '../../ui/states';
import { printable } from '../../ui/text';
import { openDialog } from '../../ui/window-dialog';
import { InView } from '../add-server/in-view';
import { PlaceChoice, placesFrom } from '../add-server/place-choice';
import { SaveTrouble } from '../add-server/save-trouble';
import { needsProject } from '../add-server/suggest-scope';
import { signIn } from '../auth/actions';
import { useChosenProject } from '../projects/project-chooser';
import { TestResult } from '../server/test-result';
import { InstallForm, type Choices } from './install-form';
import styles from './install.module.css';
import { useInstall, type Request } from './use-install';

interface Props {
  /** In the MCP registry. */
  name: string;
  onClose: () => void;
}

function requestOf(json: unknown, { via, name, answers, sandbox, hosts }: Choices): Request {
  return {
    json,
    via,
    name,
    sandbox,
    answers: answers[via ?? ''],
    hosts: hosts?.split(/[\s,]+/).filter(Boolean),
  };
}

/** Opens the form for a server of the MCP registry. */
export function openInstall(name: string): void {
  openDialog(({ onClose }) => <InstallDialog name={name} onClose={onClose} />);
}

function InstallDialog({ name, onClose }: Props): ReactNode {
  const t = useT();
  const read = useQuery('install.read', { name });
  if (read.state === 'ready' && 'json' in read.data)
    return <ReadDialog name={name} json={read.data.json} onClose={onClose} />;
  return (
    <Dialog wide title={t('installServer:title', { name })} onClose={onClose}>
      {read.state === 'failed' ? <ErrorState error={read.error} onRetry={read.reload} /> : <Loading />}
    </Dialog>
  );
}

function ReadDialog({ name, json, onClose }: Props & { json: unknown }): ReactNode {
  const t = useT();
  const formId = useId();
  const form = useRef<HTMLFormElement>(null);
  const submit = useRef<HTMLButtonElement>(null);
  const [choices, setChoices] = useState<Choices>({ answers: {}, sandbox: true });
  const [place, setPlace] = useState<SecretPlace>();
  const [refusals, setRefusals] = useState(0);
  const { folder } = useChosenProject();
  const { plan, error, test, save, run, stop } = useInstall(requestOf(json, choices));
  const draft = plan?.draft;
  const isTesting = test.state === 'running';
  const isBusy = isTesting || save.state === 'running';

  // The focus goes to the first field that wants something: when the form appears, and when it was not complete.
  const hasForm = Boolean(draft);
  useEffect(() => {
    const wanting = ['[aria-invalid=true]', '[aria-required=true]', 'input'];
    wanting.flatMap((selector) => form.current?.querySelector<HTMLElement>(selector) ?? [])[0]?.focus();
  }, [hasForm, refusals]);

  // Enter opens this form from a search, and a second Enter would run a program that nobody has seen.
  const isArmed = useArmed(String(hasForm));

  async function install(): Promise<void> {
    const { scope } = choices;
    const end = await run({ scope, place, folder: draft && needsProject(draft.entry) ? folder : undefined });
    if (end === null) return;
    if ('draft' in end) {
      setRefusals(refusals + 1);
      return;
    }
    openServer(end.name);
    onClose();
    if (end.signsIn) signIn(end.name, { onCard: true });
  }

  const failure = test.state === 'done' && test.result.kind === 'tested' ? test.result.report.failure : null;
  const blocked = failure?.hostRules ?? [];
  const allow = (rule: string): void => {
    setChoices({ ...choices, hosts: [...(draft?.sandbox?.rules.network ?? []), rule].join(', ') });
    submit.current?.focus();
  };
  const outcome = failure?.cause === 'unauthorized' ? 'secretRefused' : 'notSaved';

  const footer = (
    <>
      {draft?.fields.some(({ secret }) => secret) && (
        <PlaceChoice places={placesFrom(draft.place)} value={place ?? draft.place} onChange={setPlace} />
      )}
      {/* A button of its own: a test that ends just before the click would turn a shared one into Cancel. */}
      {isTesting && <Button onClick={stop}>{t('addServer:stopTest')}</Button>}
      <Button onClick={onClose}>{t('common:cancel')}</Button>
      <Button
        variant="primary"
        ref={submit}
        type="submit"
        form={formId}
        busy={isBusy}
        disabled={
          !isArmed ||
          !draft ||
          draft.isPresent ||
          plan.problems.some(({ key, severity }) => key === 'command' && severity === 'error')
        }
      >
        {t('installServer:install')}
      </Button>
    </>
  );

  const title = printable(plan?.server?.title ?? name).slice(0, 80);
  return (
    <Dialog wide title={t('installServer:title', { name: title })} footer={footer} onClose={onClose}>
      {!plan && !error && <Loading />}
      {plan && (
        <form
          id={formId}
          ref={form}
          onSubmit={(event) => {
            event.preventDefault();
            if (!isBusy) void install();
          }}
        >
          <fieldset className={styles.form} disabled={isBusy}>
            <InstallForm
              plan={plan}
              choices={choices}
              marksMissing={refusals > 0}
              onChange={(change) => setChoices({ ...choices, ...change })}
            />
          </fieldset>
        </form>
      )}
      {error !== null && <Callout tone="danger">{t(sentenceOf(error))}</Callout>}
      {test.state !== 'idle' && (
        <InView key={isTesting ? test.reports.length : test.state}>
          <Text strong>{t(isBusy ? 'installServer:testing' : `installServer:${outcome}`)}</Text>
          <TestResult status={test} />
          {blocked.length > 0 && (
            <Row wrap>
              {blocked.map((rule) => (
                <Button key={rule} onClick={() => allow(rule)}>
                  {t('sandboxCard:allowRule', { rule })}
                </Button>
              ))}
            </Row>
          )}
        </InView>
      )}
      <SaveTrouble status={save} />
    </Dialog>
  );
}
