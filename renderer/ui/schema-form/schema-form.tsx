import { useEffect, useMemo, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { messageOf } from '#shared/errors';
import { isObject, type JsonObject } from '#shared/json';
import type { FieldProblem } from '#shared/questions';
import { useT } from '../../stores/language';
import { Field, Textarea } from '../field';
import { indentJson } from '../json-text';
import { Row, Spacer, Text } from '../layout';
import { Segmented } from '../tabs';
import { readDraft, startDraft, type FormDraft } from './draft';
import { Properties } from './fields';
import styles from './schema-form.module.css';
import { shapeOf, type Shape } from './shape';
import type { Suggest } from './suggestions';
import { pathTo, writeDraft } from './write';

interface SchemaFormProps {
  /** For a submit button outside the form. */
  id?: string;
  /** Describes an object. Give the form a `key` to start afresh for another one. */
  schema: JsonObject;
  /** Lets the user write the JSON by hand, unchecked against the schema. */
  allowRaw?: boolean;
  /** What the receiver found wrong with the values that were last submitted. */
  problems?: FieldProblem[];
  /** The values to begin with, as JSON text. */
  initial?: string;
  /** Gets the values after each edit, whether or not they are valid. */
  onChange?: (json: string) => void;
  suggest?: Suggest;
  /** Gets the object as JSON text, with its numbers as they were typed. */
  onSubmit: (json: string) => void;
  /** The buttons, one of them with `type="submit"`. Ctrl/Cmd+Enter presses it. */
  children?: ReactNode;
}

type Entry =
  { mode: 'form'; draft: FormDraft; checked: boolean } | { mode: 'raw'; text: string; error?: string };

function focusMistake(form: HTMLFormElement | null): void {
  form?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
}

/** Values that the form has no place for are shown as JSON, where that is allowed. */
function firstEntry(shape: Shape, { initial, allowRaw }: SchemaFormProps): Entry {
  const draft = initial === undefined ? null : readDraft(shape, initial);
  if (shape.kind !== 'object' || (allowRaw && initial !== undefined && draft === null))
    return { mode: 'raw', text: indentJson(initial ?? '{}') };
  return { mode: 'form', draft: draft ?? startDraft(shape, true), checked: false };
}

export function SchemaForm(props: SchemaFormProps): ReactNode {
  const { id, schema, allowRaw, problems, onChange, suggest, onSubmit, children } = props;
  const t = useT();
  const shape = useMemo(() => shapeOf({ type: 'object', ...schema }), [schema]);
  const [entry, setEntry] = useState(() => firstEntry(shape, props));
  const jsonOf = (each: Entry): string =>
    each.mode === 'raw' ? each.text : writeDraft(shape, each.draft).json;
  const edit = (next: Entry): void => {
    setEntry(next);
    onChange?.(jsonOf(next));
  };

  const element = useRef<HTMLFormElement>(null);
  useEffect(() => focusMistake(element.current), [problems]);

  const mistakesIn = (draft: FormDraft): Map<string, string> => {
    const mistakes = new Map(problems?.map((problem) => [pathTo('', problem.field), t(problem)]));
    for (const [path, { rule, limit = '' }] of writeDraft(shape, draft).mistakes)
      mistakes.set(path, t(`common:form.mistake.${rule}`, { limit: String(limit) }));
    return mistakes;
  };

  const rawError = (text: string): string | undefined => {
    try {
      return isObject(JSON.parse(text)) ? undefined : t('common:form.notObject');
    } catch (error) {
      return t('common:form.notJson', { reason: messageOf(error) });
    }
  };

  const switchMode = (): void => {
    if (entry.mode === 'form') {
      setEntry({ mode: 'raw', text: indentJson(writeDraft(shape, entry.draft).json) });
      return;
    }
    const draft = readDraft(shape, entry.text);
    setEntry(
      draft === null
        ? { ...entry, error: rawError(entry.text) ?? t('common:form.doesNotFit') }
        : { mode: 'form', draft, checked: false },
    );
  };

  const submit = (form: HTMLFormElement): void => {
    const checked: Entry =
      entry.mode === 'raw' ? { ...entry, error: rawError(entry.text) } : { ...entry, checked: true };
    flushSync(() => setEntry(checked));
    if (checked.mode === 'raw') {
      if (!checked.error) onSubmit(checked.text);
    } else {
      const { json, mistakes } = writeDraft(shape, checked.draft);
      if (mistakes.size === 0) onSubmit(json);
    }
    focusMistake(form);
  };

  const onKeyDown = (event: KeyboardEvent<HTMLFormElement>): void => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    const submitter = [...event.currentTarget.elements].find((control) => control.matches('[type="submit"]'));
    if (submitter instanceof HTMLElement) submitter.click();
  };

  return (
    <form
      id={id}
      ref={element}
      className={styles.form}
      onKeyDown={onKeyDown}
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget);
      }}
    >
      {entry.mode === 'raw' ? (
        <Field label={t('common:form.rawLabel')} error={entry.error}>
          <Textarea mono rows={5} value={entry.text} onChange={(text) => edit({ mode: 'raw', text })} />
        </Field>
      ) : (
        <Properties
          shape={shape}
          draft={entry.draft}
          path=""
          mistakes={entry.checked ? mistakesIn(entry.draft) : new Map()}
          onChange={(draft) => edit({ ...entry, draft })}
          suggest={suggest && ((field, signal) => suggest(field, jsonOf(entry), signal))}
        />
      )}
      {entry.mode === 'form' && shape.kind === 'object' && shape.properties().length === 0 && (
        <Text tone="neutral">{t('common:form.nothing')}</Text>
      )}
      {children && (
        <Row>
          {children}
          <Spacer />
          {allowRaw && shape.kind === 'object' && (
            <Segmented
              label={t('common:form.mode')}
              value={entry.mode}
              onChange={switchMode}
              options={[
                { value: 'form', label: t('common:form.form') },
                { value: 'raw', label: 'JSON' },
              ]}
            />
          )}
        </Row>
      )}
    </form>
  );
}
