import { useId, useState, type ReactNode } from 'react';
import type { Rights } from '#shared/agents';
import { sentenceOf, useT } from '../../stores/language';
import { useAction } from '../../stores/use-action';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Field, Input } from '../../ui/field';
import { Stack } from '../../ui/layout';
import { AgentSettings } from './agent-settings';
import { ModeSelect, ToolsetsField } from './rights-fields';

export function AddAgent({ onClose }: { onClose: () => void }): ReactNode {
  const t = useT();
  const form = useId();
  const { status, run, reset } = useAction('agents.add');
  const [name, setName] = useState('');
  const [toolsets, setToolsets] = useState<Rights['toolsets']>(null);
  const [mode, setMode] = useState<Rights['mode']>('all');
  if (status.state === 'done')
    return <AgentSettings name={status.result.name} access={status.result} onClose={onClose} />;

  const confirm = (
    <Button variant="primary" type="submit" form={form} busy={status.state === 'running'}>
      {t('agents:add.confirm')}
    </Button>
  );
  return (
    <Dialog title={t('agents:add.title')} onClose={onClose} confirm={confirm}>
      <form
        id={form}
        onSubmit={(event) => {
          event.preventDefault();
          void run({ name: name.trim(), toolsets, mode });
        }}
      >
        <Stack gap={16}>
          <Field
            label={t('agents:add.name')}
            hint={t('agents:add.nameHint')}
            error={status.state === 'failed' ? t(sentenceOf(status.error)) : undefined}
          >
            <Input
              value={name}
              onChange={(text) => {
                setName(text);
                reset();
              }}
            />
          </Field>
          <ToolsetsField value={toolsets} onChange={setToolsets} />
          <Field label={t('agents:mode.label')} hint={t(`agents:mode.${mode}Hint`)}>
            <ModeSelect value={mode} onChange={setMode} />
          </Field>
        </Stack>
      </form>
    </Dialog>
  );
}
