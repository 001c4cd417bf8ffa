import { useState, type ReactNode } from 'react';
import type { AgentAccess } from '#shared/agents';
import { client } from '../../stores/client';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { ActionButton } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { AgentSettings } from './agent-settings';

interface AgentDialogProps {
  name: string;
  onClose: () => void;
}

function Confirm({
  topic,
  action,
  name,
  onClose,
}: AgentDialogProps & { topic: 'token' | 'revoke'; action: () => Promise<void> }): ReactNode {
  const t = useT();
  const confirm = (
    <ActionButton variant="danger" action={action}>
      {t(`agents:${topic}.confirm`)}
    </ActionButton>
  );
  return (
    <Dialog title={t(`agents:${topic}.title`, { name })} onClose={onClose} confirm={confirm}>
      <p>{t(`agents:${topic}.warning`)}</p>
    </Dialog>
  );
}

export function NewToken(props: AgentDialogProps): ReactNode {
  const [access, setAccess] = useState<AgentAccess>();
  const renew = async (): Promise<void> =>
    setAccess(await client.call('agents.newToken', { name: props.name }));
  return access ? (
    <AgentSettings access={access} {...props} />
  ) : (
    <Confirm topic="token" action={renew} {...props} />
  );
}

export function Revoke(props: AgentDialogProps): ReactNode {
  const { name } = props;
  const revoke = (): Promise<void> =>
    perform('agents.remove', { name }, { text: 'agents:revoke.done', values: { name } });
  return <Confirm topic="revoke" action={revoke} {...props} />;
}
