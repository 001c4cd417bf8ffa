import { Ellipsis, ToggleLeft, ToggleRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CatalogTool, UtilityName } from '#shared/catalog';
import type { Operation } from '#shared/edits';
import { serverTitle } from '#shared/server-id';
import { client } from '../../stores/client';
import { useT } from '../../stores/language';
import { Button } from '../../ui/button';
import { Menu, MenuItem } from '../../ui/menu';
import { EagerSwitch } from './eager-switch';
import { withUndo } from './undo';

/** The key under `tools` that governs each utility tool. They come and go in pairs. */
const UTILITY_KEYS = {
  list_resources: 'resources',
  read_resource: 'resources',
  list_prompts: 'prompts',
  get_prompt: 'prompts',
} as const satisfies Record<UtilityName, string>;

const isBeyondFilter = ({ withheld }: CatalogTool): boolean =>
  withheld === 'toolset-off' || withheld === 'reserved-name';

function policyStep(server: string, key: string, value: false | [] | null): Operation {
  const at = { server, path: ['tools', key] };
  return value === null ? { op: 'unset', ...at } : { op: 'set', ...at, value };
}

function switchTool(
  server: string,
  { utility, definition: { name } }: CatalogTool,
  on: boolean,
): Promise<boolean> {
  if (!utility)
    return withUndo(client.call('config.toggleTool', { server, tool: name, on }), {
      text: on ? 'switches:turnedOn' : 'switches:turnedOff',
      values: { name },
    });
  const key = UTILITY_KEYS[utility];
  return withUndo(client.call('config.edit', { operations: [policyStep(server, key, on ? null : false)] }), {
    text: `switches:${key}.${on ? 'on' : 'off'}`,
  });
}

interface ToolSwitchProps {
  /** The server's id. The tool has only its name, which a user's server and a project's may share. */
  server: string;
  tool: CatalogTool;
  tabIndex: number;
}

export function ToolSwitch({ server, tool, tabIndex }: ToolSwitchProps): ReactNode {
  const t = useT();
  return (
    <EagerSwitch
      aria-label={t('switches:tool', { name: tool.definition.name })}
      tabIndex={tabIndex}
      disabled={isBeyondFilter(tool)}
      checked={!isBeyondFilter(tool) && tool.withheld !== 'filtered'}
      write={(on) => switchTool(server, tool, on)}
    />
  );
}

function switchAll(server: string, tools: CatalogTool[], on: boolean): Promise<boolean> {
  const pairs = [...new Set(tools.flatMap(({ utility }) => (utility ? UTILITY_KEYS[utility] : [])))];
  const operations = on
    ? ['include', 'exclude', ...pairs].map((key) => policyStep(server, key, null))
    : [policyStep(server, 'include', []), ...pairs.map((key) => policyStep(server, key, false))];
  return withUndo(client.call('config.edit', { operations }), {
    text: on ? 'switches:all.turnedOn' : 'switches:all.turnedOff',
    values: { name: serverTitle(server) },
  });
}

interface GroupSwitchProps extends Omit<ToolSwitchProps, 'tool'> {
  tools: CatalogTool[];
  /** They are all that the server has, so the switch holds for tools that it adds later too. */
  isWhole: boolean;
}

/** On while any of its tools is. It never switches a tool that a filter hides. */
export function GroupSwitch({ server, tools, isWhole, tabIndex }: GroupSwitchProps): ReactNode {
  const t = useT();
  const name = serverTitle(server);
  const own = tools.filter((tool) => !isBeyondFilter(tool) && (isWhole || !tool.utility));
  const switchSome = (on: boolean): Promise<boolean> =>
    withUndo(
      client.call('config.toggleTools', {
        switches: [{ server, tools: own.map(({ definition }) => definition.name) }],
        on,
      }),
      {
        text: on ? 'switches:some.turnedOn' : 'switches:some.turnedOff',
        values: { name, count: own.length },
      },
    );
  return (
    <EagerSwitch
      aria-label={t('switches:group', { name })}
      tabIndex={tabIndex}
      disabled={own.length === 0}
      checked={own.some(({ withheld }) => withheld !== 'filtered')}
      write={(on) => (isWhole ? switchAll(server, tools, on) : switchSome(on))}
    />
  );
}

export function AllToolsMenu({ server, tools }: { server: string; tools: CatalogTool[] }): ReactNode {
  const t = useT();
  return (
    <Menu trigger={<Button icon={Ellipsis} aria-label={t('switches:all.menu')} />}>
      <MenuItem icon={ToggleRight} onSelect={() => void switchAll(server, tools, true)}>
        {t('switches:all.on')}
      </MenuItem>
      <MenuItem icon={ToggleLeft} onSelect={() => void switchAll(server, tools, false)}>
        {t('switches:all.off')}
      </MenuItem>
    </Menu>
  );
}
