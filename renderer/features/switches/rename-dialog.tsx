import { useId, useState, type ReactNode } from 'react';
import { parseServerId, serverId } from '#shared/server-id';
import { client } from '../../stores/client';
import { keepThroughRename } from '../../stores/kept';
import { sentenceOf, useT } from '../../stores/language';
import { navigate, useRoute } from '../../stores/navigation';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Field, Input } from '../../ui/field';
import { offerUndo } from './undo';

function follow(from: string, to: string): void {
  keepThroughRename(from, to);
  const route = useRoute.getState();
  if (route.page === 'server' && route.name === from) navigate({ page: 'server', name: to, tab: route.tab });
}

export function RenameDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const t = useT();
  const form = useId();
  const { name: label, project } = parseServerId(name);
  const [typed, setTyped] = useState(label);
  const [attempt, setAttempt] = useState<'running' | { error: unknown } | null>(null);
  const to = typed.trim();

  // Not `useAction`: the rename unmounts whatever shows the old name, which would cancel the call.
  const rename = async (): Promise<void> => {
    setAttempt('running');
    const saved = await client.call('config.edit', { operations: [{ op: 'rename', server: name, to }] });
    const id = serverId(to, project);
    follow(name, id);
    offerUndo(saved, { text: 'switches:rename.done', values: { name: label, to } }, () => follow(id, name));
    onClose();
  };
  const confirm = (
    <Button
      type="submit"
      form={form}
      variant="primary"
      busy={attempt === 'running'}
      disabled={!to || to === label}
    >
      {t('switches:rename.confirm')}
    </Button>
  );
  return (
    <Dialog title={t('switches:rename.title', { name: label })} confirm={confirm} onClose={onClose}>
      <form
        id={form}
        onSubmit={(event) => {
          event.preventDefault();
          rename().catch((error: unknown) => setAttempt({ error }));
        }}
      >
        <Field
          label={t('switches:rename.name')}
          hint={t('switches:rename.hint')}
          error={attempt && attempt !== 'running' ? t(sentenceOf(attempt.error)) : undefined}
        >
          <Input value={typed} onChange={setTyped} />
        </Field>
      </form>
    </Dialog>
  );
}
