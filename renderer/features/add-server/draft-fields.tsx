import type { ReactNode } from 'react';
import type { ImportDraft } from '#shared/import';
import { useT } from '../../stores/language';
import { Field } from '../../ui/field';
import { ValueField } from '../../ui/value-field';
import { openingsOf, type DraftChoices } from './choices';
import styles from './drafts.module.css';

interface Props {
  draft: ImportDraft;
  choices: DraftChoices;
  onChange: (choices: DraftChoices) => void;
}

export function DraftFields({ draft, choices, onChange }: Props): ReactNode {
  const t = useT();
  const openings = openingsOf(draft, choices);
  if (openings.length === 0) return null;
  return (
    <div className={styles.blanks}>
      {openings.map(({ id, label, example, variable, ifEmpty }) => (
        <Field
          key={id}
          label={label}
          required={ifEmpty === 'required'}
          hint={t(
            `addServer:blank.${variable ? 'secret' : 'plain'}${ifEmpty === 'left-out' ? 'Optional' : ''}`,
          )}
        >
          <ValueField
            hidden={variable !== null}
            placeholder={example}
            value={choices.values.get(id) ?? ''}
            onChange={(value) => onChange({ ...choices, values: new Map(choices.values).set(id, value) })}
          />
        </Field>
      ))}
    </div>
  );
}
