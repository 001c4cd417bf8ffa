import { FolderOpen, KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Answers, InstallDraft, InstallField } from '#shared/install';
import { client } from '../../stores/client';
import { useT } from '../../stores/language';
import { toastError } from '../../stores/toasts';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Disclosure } from '../../ui/disclosure';
import { Field, Select, Textarea } from '../../ui/field';
import { printable } from '../../ui/text';
import { ValueField } from '../../ui/value-field';
import styles from './install.module.css';

const LONGEST_HINT = 400;
/** More optional fields than this are folded away, so that the required ones stand out. */
const MOST_UNFOLDED = 3;

interface ControlProps {
  field: InstallField;
  values: string[];
  onChange: (values: string[]) => void;
}

function Control({ field, values, onChange }: ControlProps): ReactNode {
  const t = useT();
  const { secret, repeated, format, example } = field;
  const [value = ''] = values;
  const placeholder =
    example === null ? undefined : t('installServer:example', { example: printable(example) });
  const choices = field.choices.length === 0 && format === 'boolean' ? ['true', 'false'] : field.choices;
  if (repeated && !secret) {
    const setLines = (text: string): void => onChange(text.split('\n'));
    return <Textarea mono rows={2} placeholder={placeholder} value={values.join('\n')} onChange={setLines} />;
  }
  if (choices.length > 0) {
    const options = [...new Set(['', field.default ?? '', ...choices])].map((choice) => ({
      value: choice,
      label: choice || t(field.required ? 'installServer:choose' : 'installServer:notSet'),
    }));
    return <Select options={options} value={value} onChange={(choice) => onChange([choice])} />;
  }
  const browse = (): void =>
    void client
      .call('desktop.chooseFolder', {})
      .then((path) => path === null || onChange([path]), toastError);
  return (
    <div className={styles.control}>
      <ValueField
        hidden={secret}
        placeholder={placeholder}
        value={value}
        onChange={(text) => onChange([text])}
      />
      {format === 'filepath' && (
        <Button icon={FolderOpen} aria-label={t('installServer:browse')} onClick={browse} />
      )}
    </div>
  );
}

interface Props {
  draft: InstallDraft;
  answers: Answers;
  /** The user has tried to go on, so an empty required field is an error. */
  marksMissing: boolean;
  onChange: (answers: Answers) => void;
}

/** A field for each variable, argument and header that the publisher declares. */
export function InstallFields({ draft, answers, marksMissing, onChange }: Props): ReactNode {
  const t = useT();
  const { fields, needs, mistakes } = draft;
  const errorOf = (name: string): string | undefined => {
    const mistake = mistakes.find((found) => found.name === name);
    if (mistake) return t(mistake.reason);
    const isTyped = new Map(Object.entries(answers)).get(name)?.join('').trim();
    return marksMissing && needs.includes(name) && !isTyped ? t('installServer:missing') : undefined;
  };
  const hintOf = ({ description, caution, repeated, secret }: InstallField): string =>
    [
      description !== caution?.message && printable(description.slice(0, LONGEST_HINT)),
      caution && t(caution),
      repeated && !secret && t('installServer:repeated'),
    ]
      .filter(Boolean)
      .join(' ');
  const list = (some: InstallField[]): ReactNode =>
    some.length > 0 && (
      <div className={styles.fields}>
        {some.map((field) => (
          <Field
            key={field.name}
            label={field.name}
            required={field.required}
            marks={field.secret && <Badge icon={KeyRound}>{t('installServer:secret')}</Badge>}
            hint={hintOf(field)}
            error={errorOf(field.name)}
          >
            <Control
              field={field}
              values={new Map(Object.entries(answers)).get(field.name) ?? [field.default ?? '']}
              onChange={(values) => onChange({ ...answers, [field.name]: values })}
            />
          </Field>
        ))}
      </div>
    );
  const required = fields.filter((field) => field.required);
  const optional = fields.filter((field) => !field.required);
  if (optional.length <= MOST_UNFOLDED) return list([...required, ...optional]);
  const hidden = mistakes.filter(({ name }) => marksMissing && optional.some((field) => field.name === name));
  return (
    <>
      {list(required)}
      <Disclosure
        lead={
          hidden.length > 0
            ? t('installServer:check', { names: hidden.map(({ name }) => name).join(', ') })
            : undefined
        }
        label={t('installServer:optional', { count: optional.length })}
      >
        {list(optional)}
      </Disclosure>
    </>
  );
}
