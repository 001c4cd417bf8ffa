import { RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Problem, Scope } from '#shared/config';
import type { ConfigKey } from '#shared/config-keys';
import { useT } from '../../stores/language';
import { Badge } from '../../ui/badge';
import { Button, IconButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Field } from '../../ui/field';
import { Text } from '../../ui/layout';
import { SandboxField } from '../sandbox/rules-editor';
import { clashesOf, operationsOf, settle, type FieldChange } from './changes';
import { shownValue, withChange, withValue, type EntryDraft } from './drafts';
import styles from './form.module.css';
import { dotted } from './masked-text';
import { ListEditor, PairsEditor } from './row-editors';
import { ScalarControl } from './scalar-control';
import { mistakeIn, partsOf, specOf, unsetValue, valueIn, type FieldValue } from './values';

export interface FormState {
  draft: EntryDraft;
  update: (change: (draft: EntryDraft) => EntryDraft) => void;
}

interface KeyFieldProps extends FormState {
  name: ConfigKey;
  problems: Problem[];
  /** The project whose file is edited, if any. */
  project: string | null;
}

/** The scope of an entry that names none. A project's own server is never machine-wide. */
function defaultScope({ view: { config } }: EntryDraft, project: string | null): Scope | undefined {
  return project !== null && config?.scope === 'machine' ? 'project' : config?.scope;
}

export function KeyField({ name, problems, project, draft, update }: KeyFieldProps): ReactNode {
  const t = useT();
  const spec = specOf(name);
  const label = t(`keys:${name}.label`);
  const value = shownValue(draft, name);
  const change = draft.changes.get(name);
  const isEdited = change !== undefined && operationsOf('', name, change).length > 0;
  const isSet = partsOf(name, value).size > 0;
  const set = (to: FieldValue): void => update((latest) => withValue(latest, name, to));

  const mistake = mistakeIn(value);
  const refusal = problems.find(({ severity }) => severity === 'error');
  const error = mistake ? t(`serverSettings:mistake.${mistake}`) : refusal && t(refusal);
  const usual =
    typeof spec.default === 'boolean'
      ? t(spec.default ? 'serverSettings:on' : 'serverSettings:off')
      : spec.default;
  const showsDefault = isSet && usual !== null && spec.kind !== 'choice';
  const hint = [
    t(`keys:${name}.help`),
    showsDefault &&
      t(spec.kind === 'seconds' ? 'serverSettings:defaultSeconds' : 'serverSettings:default', {
        value: usual,
      }),
  ]
    .filter(Boolean)
    .join(' ');
  const marks = (
    <span className={styles.marks}>
      <code>{name}</code>
      {isEdited ? (
        <Badge tone="accent">{t('serverSettings:edited')}</Badge>
      ) : (
        draft.view.keys[name] === 'inherited' && (
          <span title={t('serverSettings:inheritedHelp')}>
            <Badge>{t('serverSettings:inherited')}</Badge>
          </span>
        )
      )}
      {isSet && name !== 'command' && name !== 'url' && (
        <IconButton
          small
          icon={RotateCcw}
          label={t('serverSettings:reset', { label })}
          onClick={() => set(unsetValue(name))}
        />
      )}
    </span>
  );

  return (
    <div className={styles.key} role="group" aria-label={name}>
      {value.shape === 'rules' ? (
        <SandboxField
          rules={value.rules}
          marks={marks}
          error={error}
          onChange={(rules) => set({ shape: 'rules', rules })}
        />
      ) : value.shape === 'text' ? (
        <Field
          label={label}
          marks={marks}
          hint={hint}
          error={error}
          inline={spec.kind !== 'text' && spec.kind !== 'url'}
        >
          <ScalarControl
            name={name}
            text={value.text}
            inEffect={
              name === 'scope' && !('scope' in draft.view.keys) ? defaultScope(draft, project) : undefined
            }
            without={name === 'scope' && project !== null ? 'machine' : undefined}
            isWritten={name in draft.view.keys}
            onChange={(text) => set({ shape: 'text', text })}
          />
        </Field>
      ) : (
        <div>
          <div className={styles.heading}>
            {label}
            {marks}
          </div>
          <p className={styles.note}>{hint}</p>
          {value.shape === 'list' ? (
            <ListEditor
              label={label}
              items={value.items ?? []}
              onChange={(items) => set({ shape: 'list', items })}
            />
          ) : (
            <PairsEditor
              label={label}
              items={value.pairs}
              onChange={(pairs) => set({ shape: 'pairs', pairs })}
            />
          )}
          {error && (
            <p className={styles.note} role="alert">
              <Text tone="danger">{error}</Text>
            </p>
          )}
        </div>
      )}
      {name === 'tools.include' && value.shape === 'list' && value.items?.length === 0 && (
        <Text small tone="warning">
          {t('serverSettings:noTools')}
        </Text>
      )}
      {problems
        .filter(({ severity }) => severity !== 'error')
        .map((problem, index) => (
          <Text key={index} small tone="warning">
            {t(problem)}
          </Text>
        ))}
      {change && <Clash name={name} change={change} draft={draft} update={update} />}
    </div>
  );
}

/** Shown when a hand edit changed the same value as the form. */
function Clash({
  name,
  change,
  draft,
  update,
}: FormState & { name: ConfigKey; change: FieldChange }): ReactNode {
  const t = useT();
  const current = valueIn(draft.view, name);
  const clashes = clashesOf(name, change, current);
  if (clashes.length === 0) return null;
  const actions = (['theirs', 'mine'] as const).map((winner) => (
    <Button
      key={winner}
      small
      onClick={() => update((latest) => withChange(latest, name, settle(name, change, current, winner)))}
    >
      {t(`serverSettings:clash.${winner}`)}
    </Button>
  ));
  return (
    <Callout tone="danger" title={t('serverSettings:clash.title')} actions={actions}>
      {clashes.map(({ name: part, theirs }) => (
        <span key={part}>
          {theirs === undefined
            ? t('serverSettings:clash.gone', { key: part || name })
            : t('serverSettings:clash.now', { key: part || name, value: dotted(JSON.stringify(theirs)) })}
        </span>
      ))}
    </Callout>
  );
}
