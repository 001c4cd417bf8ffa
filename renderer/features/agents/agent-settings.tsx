import { useState, type ReactNode } from 'react';
import type { AgentAccess } from '#shared/agents';
import { say } from '#shared/message';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { useQuery } from '../../stores/use-query';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { CodeBlock } from '../../ui/code-block';
import { Dialog } from '../../ui/dialog';
import { Select } from '../../ui/field';
import { Row, Stack, Text } from '../../ui/layout';
import { Loaded } from '../../ui/states';
import { Segmented } from '../../ui/tabs';

const WAYS = ['http', 'stdio'] as const;

const snippetOf = (talaria: object): string => JSON.stringify({ mcpServers: { talaria } }, null, 2);

interface AgentSettingsProps {
  name: string;
  /** Given only when the token has just been made. */
  access?: AgentAccess;
  onClose: () => void;
}

/** What to paste into the agent's app. */
export function AgentSettings({ name, access, onClose }: AgentSettingsProps): ReactNode {
  const t = useT();
  const gateway = useSlice('gateway');
  const { port } = useSlice('settings');
  const bridge = useQuery('agents.bridge', { name });
  const [way, setWay] = useState<(typeof WAYS)[number]>(access ? 'http' : 'stdio');
  const local = gateway.state === 'listening' ? gateway.url : `http://127.0.0.1:${port}/mcp`;
  const remote = (gateway.state === 'listening' ? gateway.remote?.urls : undefined) ?? [];
  const [chosen, setChosen] = useState(local);
  const url = remote.includes(chosen) ? chosen : local;
  const places = [
    { value: local, label: t('agents:settings.here') },
    ...remote.map((value) => ({
      value,
      label: t('agents:settings.elsewhere', { host: new URL(value).hostname }),
    })),
  ];
  const headers = { Authorization: `Bearer ${access?.token ?? 'TOKEN'}` };
  const label = t('agents:settings.title', { name });

  return (
    <Dialog
      wide
      title={label}
      warning={access && t('agents:token.leave')}
      onClose={onClose}
      footer={
        <Button variant="primary" onClick={onClose}>
          {t('common:done')}
        </Button>
      }
    >
      <Stack>
        {access && (
          <>
            <Callout tone="warning">{t('agents:token.once')}</Callout>
            <CodeBlock label={t('agents:token.label')} text={access.token} />
          </>
        )}
        <Row>
          <Segmented
            label={t('agents:settings.way')}
            options={WAYS.map((value) => ({ value, label: t(`agents:settings.${value}`) }))}
            value={way}
            onChange={setWay}
          />
          {way === 'http' && remote.length > 0 && (
            <Select
              aria-label={t('agents:settings.where')}
              options={places}
              value={url}
              onChange={setChosen}
            />
          )}
        </Row>
        {way === 'http' && url !== local && (
          <Callout tone="warning">{t(say('errors:remote.notEncrypted'))}</Callout>
        )}
        <Text tone="neutral">
          {t(way === 'http' && !access ? 'agents:settings.noToken' : `agents:settings.${way}Hint`)}
        </Text>
        {way === 'http' ? (
          <CodeBlock label={label} text={snippetOf({ type: 'http', url, headers })} />
        ) : (
          <Loaded query={bridge}>{(launch) => <CodeBlock label={label} text={snippetOf(launch)} />}</Loaded>
        )}
      </Stack>
    </Dialog>
  );
}
