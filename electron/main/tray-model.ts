import { conditionOf, type Condition } from '#shared/health';
import { lifespanRules } from '#shared/lifespan';
import type { Translate } from '#shared/message';
import type { Route } from '#shared/routes';
import { controlsOf, failureOf, type ServerState, type ServerView } from '#shared/server';
import { serverTitle } from '#shared/server-id';
import type { Snapshot } from '#shared/state';
import type { DesktopCommand } from './commands';
import type { Notice } from './incidents';

/** From worst to best. Each has an icon with a shape and a colour of its own. */
const HEALTHS = ['error', 'warning', 'busy', 'ok', 'off'] as const;
type TrayHealth = (typeof HEALTHS)[number];

/** An item with neither a command nor a submenu is only there to be read. */
export type TrayItem =
  'separator' | { label: string; health?: TrayHealth; command?: DesktopCommand; submenu?: TrayItem[] };

export interface TrayModel {
  health: TrayHealth;
  summary: string;
  items: TrayItem[];
}

const MOST_SERVERS = 30;
const LONGEST_NAME = 40;
const LONGEST_REMARK = 70;

const STATE_HEALTH: Record<ServerState, TrayHealth> = {
  failed: 'error',
  blocked: 'error',
  'needs-auth': 'warning',
  reconnecting: 'warning',
  connecting: 'busy',
  connected: 'ok',
  idle: 'ok',
  disabled: 'off',
};

/** What the tray shows. It holds nothing that changes with every call, so the menu is seldom rebuilt. */
export function trayModel(snapshot: Snapshot, words: Translate, unseen: Notice[] = []): TrayModel {
  const { servers } = snapshot;
  const openServers: DesktopCommand = { type: 'open', route: { page: 'servers' } };
  const notices = [
    ...unseen.map(({ title, route }): TrayItem => ({
      label: oneLine(words(title), LONGEST_REMARK),
      health: 'warning',
      command: { type: 'open', route },
    })),
    ...noticesOf(snapshot, words).map((label): TrayItem => ({
      label,
      health: 'warning',
      command: openServers,
    })),
  ];
  const healths = new Set([...servers.map(healthOf), ...notices.map(() => 'warning')]);
  const summary = summarize(servers, words);

  const listed = [...servers.filter(needsAttention), ...servers.filter((server) => !needsAttention(server))];
  const unlisted = listed.splice(MOST_SERVERS).length;
  return {
    health: HEALTHS.find((health) => healths.has(health)) ?? 'off',
    summary,
    items: [
      { label: summary },
      ...notices,
      'separator',
      ...listed.map((server) => serverItem(server, words)),
      ...(unlisted > 0
        ? [{ label: words('desktop:tray.more', { count: unlisted }), command: openServers }]
        : []),
      'separator',
      { label: words('desktop:tray.open'), command: { type: 'open' } },
      { label: words('desktop:menu.reload'), command: { type: 'reload' } },
      { label: words('desktop:roles.quit'), command: { type: 'quit' } },
    ],
  };
}

/** A connected server whose calls are being refused is not well, whatever its connection says. */
function isTripped({ status, breaker }: Condition): boolean {
  return STATE_HEALTH[status.state] === 'ok' && breaker.state !== 'closed';
}

function healthOf(server: ServerView): TrayHealth {
  const condition = conditionOf(server);
  return isTripped(condition) ? 'warning' : STATE_HEALTH[condition.status.state];
}

function needsAttention(server: ServerView): boolean {
  return ['error', 'warning'].includes(healthOf(server));
}

function noticesOf({ slices: { config, gateway } }: Snapshot, words: Translate): string[] {
  return [
    ...(config.parses ? [] : [words('desktop:tray.configBroken')]),
    ...(gateway.state === 'failed' ? [words('desktop:tray.portFailed', { port: gateway.port })] : []),
  ];
}

function summarize(servers: ServerView[], words: Translate): string {
  const enabled = servers.filter((server) => healthOf(server) !== 'off');
  const troubled = enabled.filter(needsAttention).length;
  if (troubled > 0) return words('desktop:tray.troubled', { count: troubled });
  if (enabled.length === 0) return words('desktop:tray.none');
  const ready = enabled.filter((server) => healthOf(server) === 'ok').length;
  return words('desktop:tray.ready', { ready, count: enabled.length });
}

function serverItem(server: ServerView, words: Translate): TrayItem {
  const { name, status, breaker } = server;
  const condition = conditionOf(server);
  const state = words(`desktop:states.${isTripped(condition) ? 'tripped' : condition.status.state}`);
  const open = (tab: 'overview' | 'logs'): DesktopCommand => {
    const route: Route = { page: 'server', name, tab };
    return { type: 'open', route };
  };

  const submenu: TrayItem[] = remarksOn(server, words).map((text) => ({
    label: oneLine(text, LONGEST_REMARK),
  }));
  if (submenu.length > 0) submenu.push('separator');
  for (const type of signInCommands(server))
    submenu.push({ label: words(`desktop:tray.${type}`), command: { type, name } });
  submenu.push({ label: words('desktop:tray.details'), command: open('overview') });
  submenu.push({ label: words('desktop:tray.logs'), command: open('logs') });
  for (const type of controlsOf(server))
    submenu.push({ label: words(`desktop:tray.${type}`), command: { type, name } });
  if (breaker.state !== 'closed')
    submenu.push({ label: words('desktop:tray.resetBreaker'), command: { type: 'reset-breaker', name } });
  if (server.transport !== null) {
    const on = status.state === 'disabled';
    submenu.push({
      label: words(on ? 'desktop:tray.turnOn' : 'desktop:tray.turnOff'),
      command: { type: 'switch', name, on },
    });
  }

  const label = words('desktop:tray.server', {
    name: oneLine(serverTitle(name, condition.project), LONGEST_NAME),
    state,
  });
  return { label, health: healthOf(server), submenu };
}

/** What is wrong with a server, or else when it starts and stops. */
function remarksOn(server: ServerView, words: Translate): string[] {
  const { status, lifespan, tools } = server;
  const failure = failureOf(conditionOf(server).status);
  if (failure) return [words(failure.summary)];
  if (status.state === 'disabled') return [];
  const stored = tools.stored ? [words('desktop:tray.stored', { count: tools.exposed })] : [];
  return [...lifespanRules(lifespan).map((rule) => words(rule)), ...stored];
}

function signInCommands({ auth, status }: ServerView): ('sign-in' | 'cancel-sign-in' | 'sign-out')[] {
  if (!auth) return [];
  if (auth.signIn) return ['cancel-sign-in'];
  if (!auth.grant) return ['sign-in'];
  return auth.missingScopes.length > 0 || status.state === 'needs-auth'
    ? ['sign-in', 'sign-out']
    : ['sign-out'];
}

/** A native menu neither wraps nor cuts a label: it grows past the screen. */
function oneLine(text: string, longest: number): string {
  const characters = Array.from(text.replace(/\s+/g, ' '));
  return characters.length > longest ? `${characters.slice(0, longest - 1).join('')}…` : characters.join('');
}
