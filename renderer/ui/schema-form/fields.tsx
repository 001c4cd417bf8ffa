import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { exactJson } from '#shared/long-integers';
import { useT } from '../../stores/language';
import { Button, IconButton } from '../button';
import { Checkbox, Field, FieldGroup, Input, Select, Switch, Textarea } from '../field';
import { emptiedDraft, startDraft, type FormDraft } from './draft';
import styles from './schema-form.module.css';
import type { Shape } from './shape';
import { Suggested } from './suggestions';
import { pathTo } from './write';

interface PartProps {
  shape: Shape;
  draft: FormDraft;
  path: string;
  /** What is wrong with each field, by its path. */
  mistakes: Map<string, string>;
  onChange: (draft: FormDraft) => void;
}

type FieldProps = PartProps & { label: string; required: boolean };

const EXAMPLES = new Map([
  ['date', '2030-12-31'],
  ['date-time', '2030-12-31T09:00:00Z'],
  ['email', 'name@example.com'],
  ['uri', 'https://example.com'],
]);

interface PropertiesProps extends PartProps {
  suggest?: (field: string, signal: AbortSignal) => Promise<string[]>;
}

/** A field for each property of an object. */
export function Properties({ shape, draft, path, mistakes, onChange, suggest }: PropertiesProps): ReactNode {
  const values = draft instanceof Map ? draft : new Map<string, FormDraft>();
  return (shape.kind === 'object' ? shape.properties() : []).map(({ name, required, shape: part }) => {
    const value = values.get(name);
    const set = (next: FormDraft): void => onChange(new Map(values).set(name, next));
    const field = (
      <ShapeField
        key={name}
        label={part.title ?? name}
        required={required}
        shape={part}
        draft={value}
        path={pathTo(path, name)}
        mistakes={mistakes}
        onChange={set}
      />
    );
    if (!suggest) return field;
    return (
      <Suggested
        key={name}
        value={typeof value === 'string' ? value : ''}
        find={(signal) => suggest(name, signal)}
        onPick={set}
      >
        {field}
      </Suggested>
    );
  });
}

function ShapeField(props: FieldProps & { listed?: boolean }): ReactNode {
  const { shape, label, required, listed } = props;
  const labels = {
    label,
    required: required && !listed,
    hint: listed ? undefined : shape.description,
    error: props.mistakes.get(props.path),
  };
  const several = shape.kind === 'object' || shape.kind === 'list' || shape.kind === 'choices';
  return several ? (
    <FieldGroup {...labels}>
      <Group {...props} />
    </FieldGroup>
  ) : (
    <Field {...labels}>
      <Leaf {...props} />
    </Field>
  );
}

function Leaf({ shape, draft, required, onChange }: FieldProps): ReactNode {
  const t = useT();
  const value = typeof draft === 'string' ? draft : '';
  const enter = (text: string): void => onChange(text === '' ? emptiedDraft(shape, required) : text);
  const leftOut =
    required || shape.initial === undefined
      ? undefined
      : t('common:form.leftToDefault', { value: exactJson(shape.initial) });
  const unset = { value: '', label: leftOut ?? t(required ? 'common:form.choose' : 'common:form.notSet') };

  switch (shape.kind) {
    case 'text':
      return (
        <Textarea
          rows={1}
          placeholder={draft === '' ? undefined : (leftOut ?? EXAMPLES.get(shape.format ?? ''))}
          value={value}
          onChange={enter}
        />
      );
    case 'number':
      return (
        <Input
          inputMode="decimal"
          placeholder={leftOut ?? t(shape.integer ? 'common:form.integer' : 'common:form.number')}
          value={value}
          onChange={enter}
        />
      );
    case 'choice':
      return (
        <Select
          options={[unset, ...shape.choices.map(({ json, label }) => ({ value: json, label }))]}
          value={value}
          onChange={enter}
        />
      );
    case 'boolean':
      // A switch cannot say "left out", which for an optional value may differ from "no".
      return required && draft !== undefined ? (
        <Switch checked={value === 'true'} onChange={(on) => onChange(String(on))} />
      ) : (
        <Select
          options={[
            unset,
            { value: 'true', label: t('common:yes') },
            { value: 'false', label: t('common:no') },
          ]}
          value={value}
          onChange={enter}
        />
      );
    default:
      return <Textarea mono rows={2} placeholder={leftOut ?? 'JSON'} value={value} onChange={enter} />;
  }
}

function Group(props: FieldProps): ReactNode {
  const t = useT();
  const { shape, draft, label, required, path, mistakes, onChange } = props;
  const items = Array.isArray(draft) ? draft : [];
  const setItems = (next: FormDraft[]): void =>
    onChange(next.length === 0 ? emptiedDraft(shape, required) : next);

  if (shape.kind === 'choices')
    return (
      <div>
        {shape.choices.map((choice) => (
          <Checkbox
            key={choice.json}
            checked={items.includes(choice.json)}
            onChange={(on) =>
              setItems(on ? [...items, choice.json] : items.filter((item) => item !== choice.json))
            }
          >
            {choice.label}
          </Checkbox>
        ))}
      </div>
    );

  if (shape.kind === 'list')
    return (
      <>
        {items.map((item, index) => {
          const name = `${label} ${index + 1}`;
          return (
            <div key={index} className={styles.item}>
              <ShapeField
                listed
                required
                label={name}
                shape={shape.item()}
                draft={item}
                path={pathTo(path, index)}
                mistakes={mistakes}
                onChange={(value) => setItems(items.with(index, value))}
              />
              <IconButton
                small
                icon={X}
                label={t('common:form.remove', { name })}
                onClick={() => setItems(items.toSpliced(index, 1))}
              />
            </div>
          );
        })}
        <Button
          small
          data-repeats
          icon={Plus}
          onClick={() => setItems([...items, startDraft(shape.item(), true)])}
        >
          {t('common:form.addItem')}
        </Button>
      </>
    );

  if (draft === undefined)
    return (
      <Button small icon={Plus} onClick={() => onChange(startDraft(shape, true))}>
        {t('common:form.fillIn')}
      </Button>
    );
  return (
    <>
      <Properties {...props} />
      {!required && (
        <Button small icon={X} onClick={() => onChange(undefined)}>
          {t('common:form.leaveOut')}
        </Button>
      )}
    </>
  );
}
