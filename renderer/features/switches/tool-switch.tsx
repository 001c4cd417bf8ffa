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
  const isBeyondFilter = tool.withheld === 'toolset-off' || tool.withheld === 'reserved-name';
  return (
    <EagerSwitch
      aria-label={t('switches:tool', { name: tool.definition.name })}
      tabIndex={tabIndex}
      disabled={isBeyondFilter}
      checked={!isBeyondFilter && tool.withheld !== 'filtered'}
      write={(on) => switchTool(server, tool, on)}
    />
  );
}

export function AllToolsMenu({ server, tools }: { server: string; tools: CatalogTool[] }): ReactNode {
  const t = useT();
  const switchAll = (on: boolean): void => {
    const pairs = [...new Set(tools.flatMap(({ utility }) => (utility ? UTILITY_KEYS[utility] : [])))];
    const operations = on
      ? ['include', 'exclude', ...pairs].map((key) => policyStep(server, key, null))
      : [policyStep(server, 'include', []), ...pairs.map((key) => policyStep(server, key, false))];
    void withUndo(client.call('config.edit', { operations }), {
      text: on ? 'switches:all.turnedOn' : 'switches:all.turnedOff',
      values: { name: serverTitle(server) },
    });
  };
  return (
    <Menu trigger={<Button icon={Ellipsis} aria-label={t('switches:all.menu')} />}>
      <MenuItem icon={ToggleRight} onSelect={() => switchAll(true)}>
        {t('switches:all.on')}
      </MenuItem>
      <MenuItem icon={ToggleLeft} onSelect={() => switchAll(false)}>
        {t('switches:all.off')}
      </MenuItem>
    </Menu>
  );
}
