import { Plus, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { useQuery } from '../../stores/use-query';
import { ActionButton, Button, IconButton } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Row, Spacer, Stack, Text } from '../../ui/layout';
import { Card } from '../../ui/page';
import { Loaded } from '../../ui/states';
import { SecretDialog } from './secret-dialog';

export function SecretsCard(): ReactNode {
  const t = useT();
  const overview = useQuery('secrets.overview', {}, useSlice('config').version);
  const [open, setOpen] = useState<{ to: 'set' | 'remove'; name: string } | null>(null);
  const close = (): void => setOpen(null);
  const add = (
    <Button
      icon={Plus}
      disabled={overview.state === 'loading'}
      onClick={() => setOpen({ to: 'set', name: '' })}
    >
      {t('settings:secrets.add')}
    </Button>
  );
  return (
    <Card title={t('settings:secrets.title')} description={t('settings:secrets.about')} actions={add}>
      <Loaded query={overview}>
        {({ stored }) =>
          stored.length === 0 ? (
            <Text tone="neutral">{t('settings:secrets.none')}</Text>
          ) : (
            stored.map(({ name, servers }) => (
              <Row key={name}>
                <Stack gap={2}>
                  <Text mono>{name}</Text>
                  <Text small tone="neutral">
                    {servers.length > 0
                      ? t('settings:secrets.usedBy', { servers: servers.join(', ') })
                      : t('settings:secrets.unused')}
                  </Text>
                </Stack>
                <Spacer />
                <Button
                  small
                  aria-label={t('settings:secrets.setOf', { name })}
                  onClick={() => setOpen({ to: 'set', name })}
                >
                  {t('settings:secrets.set')}
                </Button>
                <IconButton
                  icon={Trash2}
                  label={t('common:form.remove', { name })}
                  onClick={() => setOpen({ to: 'remove', name })}
                />
              </Row>
            ))
          )
        }
      </Loaded>
      {open?.to === 'set' && (
        <SecretDialog
          name={open.name}
          place="keychain"
          taken={overview.state === 'ready' ? overview.data.stored.map(({ name }) => name) : []}
          onSaved={overview.reload}
          onClose={close}
        />
      )}
      {open?.to === 'remove' && <RemoveDialog name={open.name} onRemoved={overview.reload} onClose={close} />}
    </Card>
  );
}

/** Asks first, because the window never holds a value with which to undo. */
function RemoveDialog({
  name,
  onRemoved,
  onClose,
}: {
  name: string;
  onRemoved: () => void;
  onClose: () => void;
}): ReactNode {
  const t = useT();
  const remove = async (): Promise<void> => {
    await perform('secrets.remove', { name }, { text: 'settings:secrets.removed', values: { name } });
    onRemoved();
    onClose();
  };
  const confirm = (
    <ActionButton variant="danger" action={remove}>
      {t('common:remove')}
    </ActionButton>
  );
  return (
    <Dialog title={t('settings:secrets.removeTitle', { name })} confirm={confirm} onClose={onClose}>
      <p>{t('settings:secrets.removeText')}</p>
    </Dialog>
  );
}
