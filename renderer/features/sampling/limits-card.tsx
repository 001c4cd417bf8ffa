import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { CONFIG_KEYS } from '#shared/config-keys';
import type { EditValue, Saved } from '#shared/edits';
import type { ServerView } from '#shared/server';
import { serverTitle } from '#shared/server-id';
import { client } from '../../stores/client';
import { useT } from '../../stores/language';
import { Field, Input } from '../../ui/field';
import { Card } from '../../ui/page';
import { useLeaving } from '../../ui/use-leaving';
import { EagerSwitch } from '../switches/eager-switch';
import { withUndo } from '../switches/undo';
import { splitNames } from './names';
import styles from './sampling.module.css';

const LIMITS = [
  'max_rpm',
  'max_tokens_per_day',
  'max_tokens_cap',
  'max_tool_rounds',
  'timeout',
  'model',
  'allowed_models',
] as const;
type Limit = (typeof LIMITS)[number];

/** `undefined` takes the key out of the file, which brings its default back. */
function write(server: string, key: Limit | 'enabled', value: EditValue | undefined): Promise<Saved> {
  const path = ['sampling', key];
  return client.call('config.edit', {
    operations: [value === undefined ? { op: 'unset', server, path } : { op: 'set', server, path, value }],
  });
}

/** What to write for the text of a field, or the least number that it would have taken. */
function readLimit(key: Limit, text: string): { value: EditValue | undefined } | { least: number } {
  if (text === '') return { value: undefined };
  if (key === 'model') return { value: text };
  if (key === 'allowed_models') return { value: splitNames(text) };
  const { kind, min, max } = CONFIG_KEYS[`sampling.${key}`];
  // The meters show large numbers in groups, so people type them that way.
  const value = Number(text.replace(/[, ](?=\d{3}\b)/g, ''));
  return value >= min && value <= max && (kind === 'seconds' || Number.isInteger(value))
    ? { value }
    : { least: min };
}

export function SamplingSwitch({ server: { name, sampling } }: { server: ServerView }): ReactNode {
  const t = useT();
  const save = (on: boolean): Promise<boolean> =>
    withUndo(write(name, 'enabled', on), {
      text: on ? 'meters:limits.turnedOn' : 'meters:limits.turnedOff',
      values: { name },
    });
  return (
    <label className={styles.toggle}>
      {t('meters:limits.enabled')}
      <EagerSwitch checked={sampling.enabled} write={save} />
    </label>
  );
}

export function LimitsCard({ server: { name, sampling } }: { server: ServerView }): ReactNode {
  const t = useT();
  return (
    <Card title={t('meters:limits.title')} description={t('meters:limits.description')}>
      <div className={styles.pairs}>
        {LIMITS.map((key) => (
          <LimitField key={key} server={name} limit={key} saved={[sampling[key] ?? ''].flat().join(', ')} />
        ))}
      </div>
    </Card>
  );
}

/** Saves on Enter and on leaving. Until it is typed in, it follows the file. */
function LimitField({ server, limit, saved }: { server: string; limit: Limit; saved: string }): ReactNode {
  const t = useT();
  const [draft, setDraft] = useState<{ text: string; least?: number; sent?: true } | null>(null);
  const label = t(`meters:limits.${limit}`);
  const isName = limit === 'model' || limit === 'allowed_models';

  async function commit(): Promise<void> {
    if (!draft || draft.sent) return;
    const text = draft.text.trim();
    const reading = readLimit(limit, text);
    if (text === saved) setDraft(null);
    else if ('least' in reading) setDraft({ ...draft, least: reading.least });
    else {
      const sent = { text, sent: true } as const;
      setDraft(sent);
      await withUndo(write(server, limit, reading.value), {
        text: 'meters:limits.saved',
        values: { label, name: serverTitle(server) },
      });
      setDraft((latest) => (latest === sent ? null : latest));
    }
  }

  function onKeyDown({ key, nativeEvent }: KeyboardEvent): void {
    if (nativeEvent.isComposing) return;
    if (key === 'Enter') void commit();
    if (key === 'Escape') setDraft(null);
  }

  const onBlur = useLeaving(label, draft !== null && !draft.sent, () => void commit());
  const mistake = limit === 'timeout' ? 'meters:limits.notSeconds' : 'meters:limits.notCount';
  return (
    <Field label={label} error={draft?.least === undefined ? undefined : t(mistake, { least: draft.least })}>
      <Input
        inputMode={isName ? 'text' : 'decimal'}
        placeholder={
          isName ? t(`meters:limits.unset.${limit}`) : String(CONFIG_KEYS[`sampling.${limit}`].default)
        }
        value={draft?.text ?? saved}
        onChange={(text) => setDraft({ text })}
        onKeyDown={onKeyDown}
        onBlur={onBlur}
      />
    </Field>
  );
}
