import { useState, type ReactNode } from 'react';
import type { HeldTool } from '#shared/catalog';
import type { OutputOf } from '#shared/contract/index';
import { folderName, serverTitle } from '#shared/server-id';
import { useServers, useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { useQuery } from '../../stores/use-query';
import { Badge } from '../../ui/badge';
import { ActionButton, Button } from '../../ui/button';
import { Text } from '../../ui/layout';
import { Card, Section } from '../../ui/page';
import { useArmed } from '../../ui/presses';
import { Loaded } from '../../ui/states';
import { printable } from '../../ui/text';
import { CHANGE_TONES, DefinitionDiff } from '../refresh/refresh-detail';

const PORTION = 30;

/** One server's held tools, each with what changed since it was last approved. */
export function HeldTools({ server }: { server: string }): ReactNode {
  const query = useQuery('approvals.held', { name: server }, useSlice('catalog').revision);
  return <Loaded query={query}>{(held) => <HeldList server={server} held={held} />}</Loaded>;
}

function HeldList({ server, held }: { server: string; held: OutputOf<'approvals.held'> }): ReactNode {
  const t = useT();
  const [most, setMost] = useState(PORTION);
  const [first] = useState(held);
  const shown = held.slice(0, most);
  // Another server's list moves these buttons too, when it grows or shrinks.
  const counts = useServers().map(({ tools }) => tools.held);
  const isArmed = useArmed([...counts, ...shown.map(({ pin }) => pin)].join());

  const approve = (tools: HeldTool[]) => () =>
    perform('approvals.release', { name: server, pins: tools.map(({ pin }) => pin) });
  const changedAgain = ({ pin, after }: HeldTool): boolean =>
    first.some((tool) => tool.after.name === after.name) && !first.some((tool) => tool.pin === pin);

  return (
    <Section
      title={serverTitle(server)}
      description={t('approvals:held.count', { count: held.length })}
      actions={
        held.length > 1 && (
          <ActionButton small disabled={!isArmed} action={approve(shown)}>
            {held.length > most
              ? t('approvals:held.approveShown', { number: most })
              : t('approvals:held.approveAll')}
          </ActionButton>
        )
      }
    >
      {shown.map((tool) => {
        const { pin, before, after, findings, projects } = tool;
        const kind = before ? 'changed' : 'added';
        const { name } = after;
        const where = printable(projects?.map(folderName).join(', ') ?? '');
        const actions = (
          <>
            {where && (
              <Text small truncate tone="neutral">
                {t('approvals:held.seenIn', { where })}
              </Text>
            )}
            {changedAgain(tool) ? (
              <Badge tone="danger">{t('approvals:held.changedAgain')}</Badge>
            ) : (
              <Badge tone={CHANGE_TONES[kind]}>{t(`refresh:kind.${kind}`)}</Badge>
            )}
            <ActionButton
              small
              variant={findings.length > 0 ? 'default' : 'primary'}
              aria-label={t('approvals:held.approveOne', { name })}
              disabled={!isArmed}
              action={approve([tool])}
            >
              {t('approvals:held.approve')}
            </ActionButton>
          </>
        );
        return (
          <Card key={pin} title={name} actions={actions}>
            <DefinitionDiff name={name} before={before ?? undefined} after={after} findings={findings} />
          </Card>
        );
      })}
      {held.length > most && <Button onClick={() => setMost(most + PORTION)}>{t('common:showMore')}</Button>}
    </Section>
  );
}
