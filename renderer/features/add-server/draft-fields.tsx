import type { ReactNode } from 'react';
import type { ImportDraft } from '#shared/import';
import { useT } from '../../stores/language';
import { Field, Input } from '../../ui/field';
import { fieldOf, openVariables, type Choices } from './choices';
import styles from './drafts.module.css';

interface Props {
  draft: ImportDraft;
  values: Choices['values'];
  onChange: (values: Choices['values']) => void;
}

/** A field for each placeholder, and for each variable that has no value. */
export function DraftFields({ draft, values, onChange }: Props): ReactNode {
  const t = useT();
  const plain = draft.blanks.filter(({ variable }) => variable === null);
  const variables = openVariables(draft);
  if (plain.length + variables.length === 0) return null;
  const bound = (field: string): { value: string; onChange: (value: string) => void } => ({
    value: values.get(field) ?? '',
    onChange: (value) => onChange(new Map(values).set(field, value)),
  });
  return (
    <div className={styles.blanks}>
      {variables.map((name) => {
        const blank = draft.blanks.find(({ variable }) => variable === name);
        return (
          <Field key={name} label={blank?.label ?? name} hint={t('addServer:blank.secret')}>
            <Input mono type="password" autoComplete="off" placeholder={blank?.text} {...bound(name)} />
          </Field>
        );
      })}
      {plain.map((blank) => (
        <Field key={fieldOf(draft, blank)} label={blank.label} hint={t('addServer:blank.plain')}>
          <Input mono placeholder={blank.text} {...bound(fieldOf(draft, blank))} />
        </Field>
      ))}
    </div>
  );
}
