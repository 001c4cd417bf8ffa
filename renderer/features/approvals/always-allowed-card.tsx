import type { ReactNode } from 'react';
import type { ServerView } from '#shared/server';
import { useT } from '../../stores/language';
import { perform } from '../../stores/perform';
import { ActionButton } from '../../ui/button';
import { Row, Spacer, Stack, Text } from '../../ui/layout';
import { Card } from '../../ui/page';

export function AlwaysAllowedCard({ server: { name, alwaysAllowed } }: { server: ServerView }): ReactNode {
  const t = useT();
  if (alwaysAllowed.length === 0) return null;
  return (
    <Card title={t('approvals:always.title')}>
      <Stack gap={8}>
        <Text small tone="neutral">
          {t('approvals:always.about')}
        </Text>
        {alwaysAllowed.map((tool) => (
          <Row key={tool}>
            <Text mono truncate>
              {tool}
            </Text>
            <Spacer />
            <ActionButton small action={() => perform('approvals.askAgain', { name, tool })}>
              {t('approvals:always.askAgain')}
            </ActionButton>
          </Row>
        ))}
      </Stack>
    </Card>
  );
}
