import { X } from 'lucide-react';
import { useId, useState, type ReactNode } from 'react';
import { keysOf } from '#shared/keys-of';
import { normalizeBaseUrl, PROVIDERS } from '#shared/model';
import { client } from '../../stores/client';
import { useSlice } from '../../stores/host';
import { sentenceOf, useT } from '../../stores/language';
import { toast } from '../../stores/toasts';
import { useAction } from '../../stores/use-action';
import { ActionButton, Button, IconButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { Field, Input, Select } from '../../ui/field';
import { Row, Spacer, Stack } from '../../ui/layout';
import { draftOf, mistakesOf, presetOf, settingOf, draftOfPreset, type ModelDraft } from './model-draft';
import { ModelTestButton, TestOutcome } from './model-test';
import styles from './sampling.module.css';

const PRESETS = [...keysOf(PROVIDERS), 'other'] as const;

export function ModelDialog({ onClose }: { onClose: () => void }): ReactNode {
  const t = useT();
  const view = useSlice('model');
  const formId = useId();
  const [draft, setDraft] = useState(() => draftOf(view));
  const [checked, setChecked] = useState<(keyof ModelDraft)[]>([]);
  const test = useAction('model.test');
  const list = useAction('model.list');
  const save = useAction('model.save');

  const keyUrl = view.source === 'settings' && view.hasKey ? view.baseUrl : null;
  const leavesKey = keyUrl !== null && keyUrl !== normalizeBaseUrl(draft.baseUrl);
  const keepsKey = keyUrl !== null && (leavesKey ? draft.key === true : draft.key !== null);
  const isUndecided = leavesKey && settingOf(draft).key === undefined;
  const mistakes = mistakesOf(draft);
  const errorOf = (field: keyof ModelDraft): string | undefined =>
    checked.includes(field) && mistakes[field] ? t(mistakes[field]) : undefined;
  const passes = (...fields: (keyof ModelDraft)[]): boolean => {
    setChecked(fields);
    return fields.every((field) => !mistakes[field]);
  };
  const change = (changes: Partial<ModelDraft>): void => {
    // Leave to send the saved key is given for one address.
    const key = draft.key === true && 'baseUrl' in changes ? '' : draft.key;
    setDraft({ ...draft, key, ...changes });
    test.reset();
    save.reset();
    if ('baseUrl' in changes || 'key' in changes) list.reset();
  };

  async function submit(): Promise<void> {
    if (!passes('baseUrl', 'key', 'model') || (await save.run(settingOf(draft))).state !== 'done') return;
    toast({ text: 'model:saved' });
    onClose();
  }

  const listed = list.status.state === 'done' ? list.status.result : null;
  const footer = (
    <>
      {view.source === 'settings' && (
        <ActionButton variant="danger" action={() => client.call('model.forget', {}).then(onClose)}>
          {t(view.hasKey ? 'model:forgetWithKey' : 'model:forget')}
        </ActionButton>
      )}
      <Spacer />
      <ModelTestButton
        test={test}
        onRun={() => {
          if (passes('baseUrl', 'key', 'model')) void test.run({ draft: settingOf(draft) });
        }}
      />
      <Button
        type="submit"
        form={formId}
        variant="primary"
        disabled={isUndecided}
        busy={save.status.state === 'running'}
      >
        {t('common:save')}
      </Button>
    </>
  );

  return (
    <Dialog title={t('model:title')} onClose={onClose} footer={footer}>
      <form
        id={formId}
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
      >
        <Stack>
          <div className={styles.halves}>
            <Field label={t('model:provider')}>
              <Select
                options={PRESETS.map((value) => ({ value, label: t(`model:preset.${value}`) }))}
                value={presetOf(draft)}
                onChange={(preset) => change(draftOfPreset(preset))}
              />
            </Field>
            <Field label={t('model:baseUrl')} error={errorOf('baseUrl')}>
              <Input
                placeholder="https://example.com/v1"
                value={draft.baseUrl}
                onChange={(baseUrl) => change({ baseUrl })}
              />
            </Field>
          </div>
          <Field label={t('model:key')} hint={t('model:keyHint')} error={errorOf('key')}>
            <div className={styles.withButton}>
              <Input
                type="password"
                autoComplete="off"
                placeholder={t(keepsKey ? 'model:keySaved' : 'model:keyOptional')}
                value={typeof draft.key === 'string' ? draft.key : ''}
                onChange={(key) => change({ key })}
              />
              {keepsKey && (
                <IconButton icon={X} label={t('model:dropKey')} onClick={() => change({ key: null })} />
              )}
            </div>
          </Field>
          {leavesKey && draft.key !== true && (
            <Callout tone="warning">
              <Stack gap={8}>
                <p>{t(isUndecided ? 'model:oldKey.choose' : 'model:oldKey.goes', { url: keyUrl })}</p>
                <Row>
                  <Button small onClick={() => change({ key: true })}>
                    {t('model:oldKey.take')}
                  </Button>
                  {isUndecided && (
                    <Button small onClick={() => change({ key: null })}>
                      {t('model:dropKey')}
                    </Button>
                  )}
                </Row>
              </Stack>
            </Callout>
          )}
          <Field
            label={t('model:model')}
            hint={listed ? t('model:listed', { count: listed.length }) : undefined}
            error={list.status.state === 'failed' ? t(sentenceOf(list.status.error)) : errorOf('model')}
          >
            <div className={styles.withButton}>
              <Input list={`${formId}-models`} value={draft.model} onChange={(model) => change({ model })} />
              <Button
                busy={list.status.state === 'running'}
                onClick={() => {
                  if (passes('baseUrl', 'key')) void list.run(settingOf(draft));
                }}
              >
                {t('model:list')}
              </Button>
            </div>
          </Field>
          <datalist id={`${formId}-models`}>
            {listed?.map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
          <Field label={t('model:others')} hint={t('model:othersHint')}>
            <Input value={draft.otherModels} onChange={(otherModels) => change({ otherModels })} />
          </Field>
          <TestOutcome test={test} />
          {save.status.state === 'failed' && (
            <Callout tone="danger">
              {t(sentenceOf(save.status.error))} {draft.key && t('model:keyElsewhere')}
            </Callout>
          )}
        </Stack>
      </form>
    </Dialog>
  );
}
