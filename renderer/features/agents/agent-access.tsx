import { ChevronDown, ChevronRight, Ellipsis, FileCode, KeyRound, ShieldOff } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { AgentView, Rights } from '#shared/agents';
import { client } from '../../stores/client';
import { useServers } from '../../stores/host';
import { useT } from '../../stores/language';
import { toastError } from '../../stores/toasts';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Row, Stack, Text } from '../../ui/layout';
import { Menu, MenuItem } from '../../ui/menu';
import { RelativeTime } from '../../ui/time';
import { NewToken, Revoke } from './agent-dialogs';
import { AgentSettings } from './agent-settings';
import styles from './agents.module.css';
import { ModeSelect, NameLengthField, RuleFields, ToolsetsField } from './rights-fields';

const DIALOGS = { settings: AgentSettings, token: NewToken, revoke: Revoke };

interface AccessProps {
  agent: AgentView;
  /** Off below an app's name, which stands for it. */
  isNamed: boolean;
}

function Summary({ agent, isNamed }: AccessProps): ReactNode {
  const t = useT();
  const { name, mode, tools, tokens, searchTokens, lastCallAt, unknownToolsets } = agent;
  const direct = agent.direct.filter((server) => agent.servers.includes(server));
  const percent = tokens > searchTokens ? Math.floor(100 * (1 - searchTokens / tokens)) : 0;
  const cost = { count: tools, tokens, searchTokens, percent };
  const total = new Set(useServers().map(({ label }) => label)).size;
  const facts = [
    agent.toolsets !== null && t('agents:toolsets.some', { chosen: agent.servers.length, total }),
    t(`agents:cost.${mode}`, cost),
    percent > 0 && mode === 'all' && t('agents:cost.wouldSave', cost),
    direct.length > 0 && t('agents:cost.direct', { count: direct.length }),
  ];
  return (
    <Stack gap={2}>
      <Row wrap>
        {isNamed && (
          <Text strong truncate>
            {name}
          </Text>
        )}
        {percent > 0 && mode === 'search' && <Badge tone="success">{t('agents:cost.saved', cost)}</Badge>}
        {agent.read_only && <Badge>{t('tools:readOnly')}</Badge>}
        {(agent.allow !== null || agent.deny.length + agent.projects.length > 0) && (
          <Badge>{t('agents:rules.some')}</Badge>
        )}
        {unknownToolsets.length > 0 && (
          <Badge tone="warning">{t('agents:toolsets.unknownCount', { count: unknownToolsets.length })}</Badge>
        )}
        <Text small tone="neutral">
          {t(lastCallAt === null ? 'agents:noCalls' : 'agents:lastCall')}{' '}
          {lastCallAt !== null && <RelativeTime moment={lastCallAt} />}
        </Text>
      </Row>
      <Text small tone="neutral">
        {facts.filter(Boolean).join(' · ')}
      </Text>
    </Stack>
  );
}

/** What an agent may use, and what that costs. */
export function AgentRights({ agent, isNamed }: AccessProps): ReactNode {
  const t = useT();
  const [rights, update] = useRights(agent);
  const [open, setOpen] = useState(false);
  const [dialog, setDialog] = useState<keyof typeof DIALOGS | null>(null);
  const { name } = agent;
  const Dialog = dialog && DIALOGS[dialog];

  return (
    <>
      <div className={styles.line}>
        <Summary agent={agent} isNamed={isNamed} />
        <Row>
          <Button
            icon={open ? ChevronDown : ChevronRight}
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          >
            {t('agents:rules.open')}
          </Button>
          <ModeSelect
            aria-label={t('agents:mode.of', { name })}
            value={rights.mode}
            onChange={(mode) => update({ mode })}
          />
          <Menu trigger={<Button variant="ghost" icon={Ellipsis} aria-label={t('agents:more', { name })} />}>
            <MenuItem icon={FileCode} onSelect={() => setDialog('settings')}>
              {t('agents:settings.show')}
            </MenuItem>
            <MenuItem icon={KeyRound} onSelect={() => setDialog('token')}>
              {t('agents:token.renew')}
            </MenuItem>
            <MenuItem icon={ShieldOff} danger onSelect={() => setDialog('revoke')}>
              {t('agents:revoke.action')}
            </MenuItem>
          </Menu>
        </Row>
      </div>
      {rights.mode === 'search' && (
        <Text small tone="neutral">
          {t('agents:mode.searchHint')}
        </Text>
      )}
      {open && (
        <div className={styles.rights}>
          <ToolsetsField value={rights.toolsets} onChange={(toolsets) => update({ toolsets })} />
          <NameLengthField
            value={rights.max_name_length}
            onChange={(max_name_length) => update({ max_name_length })}
          />
          <RuleFields rights={rights} onChange={update} />
        </div>
      )}
      {Dialog && <Dialog name={name} onClose={() => setDialog(null)} />}
    </>
  );
}

const spelt = (rights: Rights): string =>
  JSON.stringify({ ...rights, toolsets: rights.toolsets?.toSorted() });

/** An agent's rights, and how to change them. A change shows at once, so that a quick second click builds on it. */
function useRights(agent: AgentView): [Rights, (changes: Partial<Rights>) => void] {
  const { name, mode, max_name_length, allow, deny, read_only, projects } = agent;
  const toolsets = agent.toolsets && [...agent.servers, ...agent.unknownToolsets];
  const stored = { toolsets, mode, max_name_length, allow, deny, read_only, projects };
  const [wanted, setWanted] = useState<Rights | null>(null);
  if (wanted && spelt(wanted) === spelt(stored)) setWanted(null);
  const rights = wanted ?? stored;

  const update = (changes: Partial<Rights>): void => {
    setWanted({ ...rights, ...changes });
    client.call('agents.update', { name, ...changes }).catch((error: unknown) => {
      setWanted(null);
      toastError(error);
    });
  };
  return [rights, update];
}
