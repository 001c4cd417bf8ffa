import { Split } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ServerView } from '#shared/server';
import { folderName } from '#shared/server-id';
import { client } from '../../stores/client';
import { useT } from '../../stores/language';
import { ActionButton } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { printable } from '../../ui/text';
import { withUndo } from '../switches/undo';

const ANSWERS = ['project', 'machine'] as const;

/** Either answer writes `scope`, after which the host does not ask again. */
export function SharedCallout({ server: { name, sharedBy } }: { server: ServerView }): ReactNode {
  const t = useT();
  const actions = ANSWERS.map((value) => (
    <ActionButton
      key={value}
      small
      action={() =>
        withUndo(
          client.call('config.edit', { operations: [{ op: 'set', server: name, path: ['scope'], value }] }),
          { text: `servers:shared.done.${value}`, values: { name } },
        )
      }
    >
      {t(`servers:shared.${value}`)}
    </ActionButton>
  ));
  const projects = printable(sharedBy.map(folderName).join(', '));
  return (
    <Callout tone="accent" icon={Split} title={t('servers:shared.title', { projects })} actions={actions}>
      {t('servers:shared.about')}
    </Callout>
  );
}
