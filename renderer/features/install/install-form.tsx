import type { ReactNode } from 'react';
import type { Scope } from '#shared/config';
import type { Answers, InstallDraft, InstallPlan } from '#shared/install';
import { useT } from '../../stores/language';
import { Callout } from '../../ui/callout';
import { useUnsavedInput } from '../../ui/close-guard';
import { Field, Input, Select, Switch } from '../../ui/field';
import { Stack, Text } from '../../ui/layout';
import { printable } from '../../ui/text';
import { describeEntry } from '../add-server/describe-entry';
import shared from '../add-server/drafts.module.css';
import { needsProject, scopesFor } from '../add-server/suggest-scope';
import { ProjectChooser } from '../projects/project-chooser';
import { InstallFields } from './install-fields';
import styles from './install.module.css';
import { scopeOf } from './use-install';

/** What the user has changed. The rest is as the plan has it. */
export interface Choices {
  via?: string;
  name?: string;
  /** By way, so that a secret typed for one package never goes to another. */
  answers: Record<string, Answers>;
  scope?: Scope;
  sandbox: boolean;
  hosts?: string;
}

interface Props {
  plan: InstallPlan;
  choices: Choices;
  marksMissing: boolean;
  onChange: (change: Partial<Choices>) => void;
}

type DraftProps = Pick<Props, 'choices' | 'onChange'> & { draft: InstallDraft };

const KINDS = ['npm', 'pypi', 'oci', 'remote'] as const;
const TONES = { error: 'danger', warning: 'warning', info: 'neutral' } as const;

function WhatRuns({ draft: { entry, fields } }: Pick<DraftProps, 'draft'>): ReactNode {
  const t = useT();
  const { sandbox, ...shown } = entry;
  const { target, details } = describeEntry(shown);
  const label = t('url' in entry ? 'addServer:connectsTo' : 'addServer:runs');
  return (
    <Stack gap={4}>
      <Text strong>{label}</Text>
      <div className={shared.entry} role="group" aria-label={label}>
        {[target, ...details].map((line, index) => (
          <p key={index}>{line}</p>
        ))}
      </div>
      {fields.some(({ secret }) => secret) && (
        <Text small tone="neutral">
          {t('installServer:secretsApart')}
        </Text>
      )}
    </Stack>
  );
}

function SandboxChoice({
  draft: { sandbox },
  choices,
  onChange,
  error,
}: DraftProps & { error?: string }): ReactNode {
  const t = useT();
  if (!sandbox || sandbox.unavailable) return null;
  const { network, read, write } = sandbox.rules;
  const paths = printable([...write, ...read].join(', '));
  const whenOn = paths ? t('installServer:sandbox.onWith', { paths }) : t('installServer:sandbox.on');
  return (
    <>
      <Field
        inline
        label={t('installServer:sandbox.label')}
        hint={choices.sandbox ? whenOn : t('installServer:sandbox.off')}
      >
        <Switch checked={choices.sandbox} onChange={(on) => onChange({ sandbox: on })} />
      </Field>
      {choices.sandbox && (
        <Field
          label={t('installServer:sandbox.hosts')}
          hint={t('installServer:sandbox.hostsHint')}
          error={error}
        >
          <Input
            mono
            placeholder="api.example.com, localhost:5432"
            value={choices.hosts ?? network.join(', ')}
            onChange={(hosts) => onChange({ hosts })}
          />
        </Field>
      )}
    </>
  );
}

/** What would run, and all that the user can say about it. */
export function InstallForm({ plan, choices, marksMissing, onChange }: Props): ReactNode {
  const t = useT();
  const { server, ways, draft, problems } = plan;
  useUnsavedInput(Object.keys(choices.answers).length > 0);
  const usable = ways.filter(({ refusal }) => refusal === null);
  const labelOf = (kind: string): string =>
    t(`installServer:kind.${KINDS.find((known) => known === kind) ?? 'remote'}`);
  const [nameError, hostsError] = ['name', 'sandbox'].map((key) =>
    problems.find((problem) => problem.key === key && problem.severity === 'error'),
  );
  // That it is installed already explains why nothing can be done, so it stands with the warnings.
  const callouts = (areNotes: boolean): ReactNode =>
    problems
      .filter((problem) => problem !== nameError && problem !== hostsError)
      .filter(({ severity }) => (severity === 'info' && !draft?.isPresent) === areNotes)
      .map((problem, index) => (
        <Callout key={index} tone={TONES[problem.severity]}>
          {t(problem)}
        </Callout>
      ));
  const via = choices.via ?? draft?.via ?? '';
  const scope = draft && scopeOf(draft, choices.scope);

  return (
    <>
      {server && (
        <Stack gap={4}>
          <p className={styles.prose}>{printable(server.description.slice(0, 500))}</p>
          <Text small mono truncate tone="neutral">
            {printable(`${server.name} · ${server.version}`)}
          </Text>
        </Stack>
      )}
      {(draft !== null || usable.length > 1) && (
        <div className={styles.pair}>
          <Field label={t('addServer:name.label')} error={nameError && t(nameError)}>
            <Input value={choices.name ?? draft?.name ?? ''} onChange={(name) => onChange({ name })} />
          </Field>
          {usable.length > 1 && (
            <Field label={t('installServer:via')}>
              <Select
                value={via}
                onChange={(id) => onChange({ via: id, hosts: undefined })}
                options={usable.map(({ id, kind, target }) => ({
                  value: id,
                  label: `${labelOf(kind)}: ${target}`,
                }))}
              />
            </Field>
          )}
        </div>
      )}
      {draft && <WhatRuns draft={draft} />}
      {callouts(false)}
      {draft?.via === via && scope && (
        <>
          <InstallFields
            key={via}
            draft={draft}
            answers={choices.answers[via] ?? {}}
            marksMissing={marksMissing}
            onChange={(answers) => onChange({ via, answers: { ...choices.answers, [via]: answers } })}
          />
          <div className={styles.settings}>
            <Field
              inline
              label={t('addServer:scope.label')}
              hint={t(`addServer:scope.${'url' in draft.entry ? 'remote' : 'local'}.${scope}`)}
            >
              <Select
                value={scope}
                onChange={(chosen) => onChange({ scope: chosen })}
                options={scopesFor(draft.entry).map((value) => ({
                  value,
                  label: t(`addServer:scope.${value}`),
                }))}
              />
            </Field>
            {needsProject(draft.entry) && <ProjectChooser />}
            <SandboxChoice
              draft={draft}
              choices={choices}
              onChange={onChange}
              error={hostsError && t(hostsError)}
            />
          </div>
          {callouts(true)}
          {draft.hermesStartsToo && (
            <Callout>
              {'sandbox' in draft.entry
                ? t('installServer:sandbox.hermes')
                : t('addServer:hermesStartsToo', { count: 1 })}
            </Callout>
          )}
        </>
      )}
    </>
  );
}
