import type { ReactNode } from 'react';
import type { ServerView } from '#shared/server';
import { serverTitle } from '#shared/server-id';
import { client } from '../../stores/client';
import { useT } from '../../stores/language';
import { EagerSwitch } from './eager-switch';
import { withUndo } from './undo';

export function switchServer(name: string, on: boolean): Promise<boolean> {
  return withUndo(
    client.call('config.edit', { operations: [{ op: 'set', server: name, path: ['enabled'], value: on }] }),
    { text: on ? 'switches:turnedOn' : 'switches:turnedOff', values: { name: serverTitle(name) } },
  );
}

export function ServerSwitch({ server: { name, status } }: { server: ServerView }): ReactNode {
  const t = useT();
  return (
    <EagerSwitch
      aria-label={t('switches:server', { name: serverTitle(name) })}
      checked={status.state !== 'disabled'}
      write={(on) => switchServer(name, on)}
    />
  );
}
