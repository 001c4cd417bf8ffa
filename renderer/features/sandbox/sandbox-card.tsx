import { useState, type ReactNode } from 'react';
import type { SandboxRules } from '#shared/sandbox';
import { hostAndPort, type Contact, type SandboxView } from '#shared/sandbox-view';
import type { ServerView } from '#shared/server';
import { useT, type Translate } from '../../stores/language';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Switch } from '../../ui/field';
import { Fact, Facts, Row, Stack, Text } from '../../ui/layout';
import { Card } from '../../ui/page';
import { useArmed } from '../../ui/presses';
import { printable } from '../../ui/text';
import { RelativeTime } from '../../ui/time';
import { allowHost, turnSandboxOff } from './actions';
import { RulesDialog } from './rules-dialog';
import styles from './sandbox.module.css';

export function SandboxCard({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const [isEditing, setEditing] = useState(false);
  const { name, sandbox, transport } = server;
  if (transport !== 'stdio') return null;
  const actions = (
    <Row gap={12}>
      {sandbox && (
        <Button small onClick={() => setEditing(true)}>
          {t('sandboxCard:edit')}
        </Button>
      )}
      <Switch
        aria-label={t('keys:sandbox.label')}
        checked={sandbox !== null}
        onChange={(on) => (on ? setEditing(true) : void turnSandboxOff(name))}
      />
    </Row>
  );
  return (
    <Card
      title={t('sandboxCard:title')}
      description={t(sandbox ? 'sandboxCard:isOn' : 'sandboxCard:isOff')}
      actions={actions}
    >
      {sandbox && (
        <Stack gap={16}>
          {sandbox.bypassed && <Callout tone="warning">{t(sandbox.bypassed)}</Callout>}
          <Rules rules={sandbox.rules} hasProject={server.scope !== 'machine'} />
          <Hosts name={name} sandbox={sandbox} />
        </Stack>
      )}
      {isEditing && <RulesDialog server={server} onClose={() => setEditing(false)} />}
    </Card>
  );
}

function hostInWords(rule: string, t: Translate): string {
  if (rule === '*') return t('sandboxCard:words.anyHost');
  return rule.startsWith('*.') ? t('sandboxCard:words.under', { domain: rule.slice(2) }) : rule;
}

function Rules({ rules, hasProject }: { rules: SandboxRules; hasProject: boolean }): ReactNode {
  const t = useT();
  const project = t('sandboxCard:words.project');
  const paths = (list: string[]): string[] =>
    list.map((path) => (path === '${workspaceFolder}' ? project : path));
  const listed = (words: string[]): string =>
    printable([...new Set(words)].join(t('sandboxCard:words.separator')));
  const hosts = rules.network.map((rule) => hostInWords(rule, t));
  const read = paths([...(hasProject ? [project] : []), ...rules.read, ...rules.write]);
  return (
    <Facts>
      <Fact label={t('sandboxCard:list.network')}>{listed(hosts) || t('sandboxCard:words.noHost')}</Fact>
      <Fact label={t('sandboxCard:list.read')}>{listed([t('sandboxCard:words.ownFiles'), ...read])}</Fact>
      <Fact label={t('sandboxCard:list.write')}>
        {listed([t('sandboxCard:words.ownHome'), ...paths(rules.write)])}
      </Fact>
    </Facts>
  );
}

function Hosts({ name, sandbox: { reached, refused } }: { name: string; sandbox: SandboxView }): ReactNode {
  const t = useT();
  // The rows move up when one is allowed.
  const isArmed = useArmed(refused.map(hostAndPort).join());
  if (reached.length + refused.length === 0)
    return (
      <Text small tone="neutral">
        {t('sandboxCard:noContact')}
      </Text>
    );
  return (
    <div className={styles.sides}>
      <HostList title={t('sandboxCard:reached')} hosts={reached} />
      <HostList title={t('sandboxCard:refused')} hosts={refused}>
        {({ rule }) =>
          rule === null ? (
            <Text small tone="neutral">
              {t('sandboxCard:neverAllowed')}
            </Text>
          ) : (
            <ActionButton
              small
              disabled={!isArmed}
              aria-label={t('sandboxCard:allowRule', { rule })}
              action={() => allowHost(name, rule)}
            >
              {t('sandboxCard:allow')}
            </ActionButton>
          )
        }
      </HostList>
    </div>
  );
}

interface HostListProps<Host> {
  title: string;
  hosts: Host[];
  children?: (host: Host) => ReactNode;
}

function HostList<Host extends Contact>({ title, hosts, children }: HostListProps<Host>): ReactNode {
  const t = useT();
  return (
    <div className={styles.hosts}>
      <h3>{title}</h3>
      {hosts.length === 0 ? (
        <Text tone="neutral">{t('sandboxCard:none')}</Text>
      ) : (
        <ul aria-label={title} tabIndex={0}>
          {hosts.map((host) => (
            <li key={hostAndPort(host)}>
              <code>{printable(hostAndPort(host))}</code>
              <RelativeTime moment={host.at} />
              {children?.(host)}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
