import { useId, useState, type ReactNode } from 'react';
import { TalariaError } from '#shared/errors';
import { VARIABLE_NAME, type SecretPlace } from '#shared/secrets';
import { sentenceOf, useT } from '../../stores/language';
import { toast } from '../../stores/toasts';
import { useAction } from '../../stores/use-action';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { Checkbox, Field, Input } from '../../ui/field';
import { Stack } from '../../ui/layout';
import { ValueField } from '../../ui/value-field';
import { NoKeychainDialog } from './no-keychain-dialog';

interface SecretDialogProps {
  /** Empty to ask for one. */
  name: string;
  /** Without it, the host replaces the value where it is. */
  place?: SecretPlace;
  /** The names that have a value. A new secret replaces one only when the user says so. */
  taken?: string[];
  onSaved: () => void;
  onClose: () => void;
}

/** Sets the value of one `${NAME}`. */
export function SecretDialog({ name: given, place, taken, onSaved, onClose }: SecretDialogProps): ReactNode {
  const t = useT();
  const form = useId();
  const { status, run, reset } = useAction('secrets.set');
  const [name, setName] = useState(given);
  const [value, setValue] = useState('');
  const isName = VARIABLE_NAME.test(name);
  const [replaced, setReplaced] = useState(given);
  const isTaken = !given && taken?.includes(name) === true;
  const error = status.state === 'failed' ? status.error : undefined;

  const save = async (chosen = place): Promise<void> => {
    const end = await run({ name, value, place: chosen });
    if (end.state !== 'done') return;
    toast({ text: `settings:secrets.kept.${end.result.place}`, values: { name } });
    for (const note of end.result.notes) toast({ text: note, tone: 'danger' });
    onSaved();
    onClose();
  };
  if (error instanceof TalariaError && error.code === 'unavailable')
    return (
      <NoKeychainDialog
        reason={error}
        places={['env-file']}
        onChoose={(other) => void save(other)}
        onClose={reset}
      />
    );

  const confirm = (
    <Button
      type="submit"
      form={form}
      variant="primary"
      busy={status.state === 'running'}
      disabled={!isName || !value || (isTaken && replaced !== name)}
    >
      {t('common:save')}
    </Button>
  );
  return (
    <Dialog
      title={given ? t('settings:secrets.setOf', { name }) : t('settings:secrets.new')}
      confirm={confirm}
      onClose={onClose}
    >
      <form
        id={form}
        onSubmit={(event) => {
          event.preventDefault();
          void save();
        }}
      >
        <Stack>
          {!given && (
            <Field
              label={t('settings:secrets.name')}
              hint={t('settings:secrets.nameHint')}
              error={name && !isName ? t('settings:secrets.badName') : undefined}
            >
              <Input
                mono
                placeholder="GITHUB_TOKEN"
                value={name}
                onChange={(typed) => setName(typed.trim())}
              />
            </Field>
          )}
          {isTaken && (
            <Callout tone="warning" title={t('settings:secrets.taken', { name })}>
              <Checkbox checked={replaced === name} onChange={(on) => setReplaced(on ? name : '')}>
                {t('settings:secrets.replace')}
              </Checkbox>
            </Callout>
          )}
          <Field
            label={t('settings:secrets.value')}
            hint={t('settings:secrets.valueHint')}
            error={error ? t(sentenceOf(error)) : undefined}
          >
            <ValueField hidden value={value} onChange={setValue} />
          </Field>
        </Stack>
      </form>
    </Dialog>
  );
}
