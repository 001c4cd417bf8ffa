import { useState, type ReactNode } from 'react';
import type { HeldTool } from '#shared/catalog';
import { folderName, serverTitle } from '#shared/server-id';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { useQuery } from '../../stores/use-query';
import { Badge } from '../../ui/badge';
import { ActionButton, Button } from '../../ui/button';
import { Text } from '../../ui/layout';
import { Card, Section } from '../../ui/page';
import { Loaded } from '../../ui/states';
import { printable } from '../../ui/text';
import { CHANGE_TONES, DefinitionDiff } from '../refresh/refresh-detail';

const PORTION = 30;

/** One server's held tools, each with what changed since it was last approved. */
export function HeldTools({ server }: { server: string }): ReactNode {
  const t = useT();
  const query = useQuery('approvals.held', { name: server }, useSlice('catalog').revision);
  const [shown, setShown] = useState(PORTION);
  const approve = (tools: HeldTool[]) => () =>
    perform('approvals.release', { name: server, pins: tools.map(({ pin }) => pin) });

  return (
    <Loaded query={query}>
      {(held) => (
        <Section
          title={serverTitle(server)}
          description={t('approvals:held.count', { count: held.length })}
          actions={
            held.length > 1 && (
              <ActionButton small action={approve(held)}>
                {t('approvals:held.approveAll')}
              </ActionButton>
            )
          }
        >
          {held.slice(0, shown).map((tool) => {
            const kind = tool.before ? 'changed' : 'added';
            const { name } = tool.after;
            const where = printable(tool.projects?.map(folderName).join(', ') ?? '');
            const actions = (
              <>
                {where && (
                  <Text small truncate tone="neutral">
                    {t('approvals:held.seenIn', { where })}
                  </Text>
                )}
                <Badge tone={CHANGE_TONES[kind]}>{t(`refresh:kind.${kind}`)}</Badge>
                <ActionButton
                  small
                  variant="primary"
                  aria-label={t('approvals:held.approveOne', { name })}
                  action={approve([tool])}
                >
                  {t('approvals:held.approve')}
                </ActionButton>
              </>
            );
            return (
              <Card key={tool.pin} title={name} actions={actions}>
                <DefinitionDiff
                  name={name}
                  before={tool.before ?? undefined}
                  after={tool.after}
                  findings={tool.findings}
                />
              </Card>
            );
          })}
          {held.length > shown && (
            <Button onClick={() => setShown(shown + PORTION)}>{t('common:showMore')}</Button>
          )}
        </Section>
      )}
    </Loaded>
  );
}
