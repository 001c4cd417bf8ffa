import { ChevronRight } from 'lucide-react';
import { useDeferredValue, useMemo, type ReactNode } from 'react';
import { keysOf } from '#shared/keys-of';
import type { ServerView } from '#shared/server';
import { serverTitle } from '#shared/server-id';
import type { Usage } from '#shared/usage';
import { useKept } from '../../stores/kept';
import { useT } from '../../stores/language';
import { openServer } from '../../stores/navigation';
import { SearchInput, Select } from '../../ui/field';
import { useFormat } from '../../ui/format';
import { Row, Spacer, Text } from '../../ui/layout';
import { Toolbar } from '../../ui/page';
import { PickList } from '../../ui/pick-list';
import { SortButton, sortedBy } from '../../ui/sort-button';
import { Loading, NoMatches } from '../../ui/states';
import { matcher, printable } from '../../ui/text';
import { periodText } from '../activity/use-usage';
import { GroupSwitch, ToolSwitch } from '../switches/tool-switch';
import { catalogFilter, NO_FILTER, type CatalogFilter } from './catalog-filter';
import styles from './catalog.module.css';
import { ToolMarks } from './tool-marks';
import { byServer, callsOf, hadTime, isUnused, tokensOf, type UsedTool } from './tool-use';
import { UnusedOffer } from './unused-offer';

const VIEWS: Record<CatalogFilter['view'], (tool: UsedTool) => boolean> = {
  all: () => true,
  unused: isUnused,
  findings: ({ tool }) => tool.findings.length > 0,
  withheld: ({ tool }) => tool.withheld !== null,
};

/** With more servers than this, the page opens on their totals. */
const MOST_OPEN_GROUPS = 5;

interface Group {
  id: string;
  server: ServerView;
  /** Those that the filter lets through, of `all`. */
  tools: UsedTool[];
  all: UsedTool[];
  isOpen: boolean;
}
type Line = Group | UsedTool;

const idOf = (line: Line): string => line.id;

function linesOf(tools: UsedTool[], { query, view, sort, toggled }: CatalogFilter): Line[] {
  const matches = matcher(query);
  const isShown = (one: UsedTool): boolean => {
    const { name, server, definition } = one.tool;
    return VIEWS[view](one) && matches(name, server, definition.name, definition.description);
  };
  const groups = byServer(tools)
    .map(({ server, tools: all }) => ({ id: server.name, server, all, tools: all.filter(isShown) }))
    .filter((group) => group.tools.length > 0);
  const opens = query.trim() !== '' || groups.length <= MOST_OPEN_GROUPS;
  const figures = { tokens: tokensOf, calls: callsOf };
  return sortedBy(groups, sort, (group, column) => figures[column](group.tools)).flatMap((group) => {
    const isOpen = opens !== toggled.includes(group.id);
    const within = isOpen ? sortedBy(group.tools, sort, (one, column) => figures[column]([one])) : [];
    return [{ ...group, isOpen }, ...within];
  });
}

export function CatalogList({
  tools,
  usage,
}: {
  tools: UsedTool[];
  usage: Usage | null | undefined;
}): ReactNode {
  const t = useT();
  const [filter, setFilter] = useKept(catalogFilter);
  const shown = useDeferredValue(filter);
  const lines = useMemo(() => linesOf(tools, shown), [tools, shown]);
  const count = lines.reduce((sum, line) => sum + ('tools' in line ? line.tools.length : 0), 0);
  const { sort, toggled } = filter;
  const sorting = { sort, onSort: (next: typeof sort) => setFilter({ ...filter, sort: next }) };
  const pick = (line: Line): void => {
    const others = toggled.filter((id) => id !== line.id);
    if ('tool' in line) openServer(line.server.name, 'tools', line.id);
    else setFilter({ ...filter, toggled: others.length < toggled.length ? others : [...toggled, line.id] });
  };

  return (
    <>
      <Toolbar>
        <SearchInput
          label={t('tools:search.tools')}
          value={filter.query}
          onChange={(query) => setFilter({ ...filter, query, toggled: [] })}
        />
        <Spacer />
        <span role="status">
          {count < tools.length && (
            <Text small tone="neutral">
              {t('tools:count', { count })}
            </Text>
          )}
        </span>
        <Select
          aria-label={t('common:show')}
          value={filter.view}
          onChange={(view) => setFilter({ ...filter, view, toggled: [] })}
          options={keysOf(VIEWS).map((value) => ({ value, label: t(`tools:view.${value}`) }))}
        />
      </Toolbar>
      <UnusedOffer tools={tools} usage={usage} isAskedFor={filter.view === 'unused'} />
      {lines.length > 0 ? (
        <PickList
          sortable
          header={
            <div className={styles.columns}>
              <span>{t('tools:column.tool')}</span>
              <SortButton column="tokens" about={t('tools:aboutTokens')} {...sorting}>
                {t('tools:column.tokens')}
              </SortButton>
              <SortButton column="calls" {...sorting}>
                {t('servers:column.calls')}
              </SortButton>
              <span>{t('tools:column.lastCall')}</span>
            </div>
          }
          key={`${shown.view} ${shown.query}`}
          label={t('tools:title')}
          items={lines}
          keyOf={idOf}
          rowHeight={48}
          onPick={pick}
          isExpanded={(line) => ('isOpen' in line ? line.isOpen : undefined)}
          aside={(line, tabIndex) =>
            'tool' in line ? (
              <ToolSwitch server={line.server.name} tool={line.tool} tabIndex={tabIndex} />
            ) : (
              <GroupSwitch
                server={line.server.name}
                tools={line.tools.map(({ tool }) => tool)}
                isWhole={line.tools.length === line.all.length}
                tabIndex={tabIndex}
              />
            )
          }
        >
          {(line) => ('tool' in line ? <ToolLine {...line} /> : <GroupLine {...line} />)}
        </PickList>
      ) : shown.view === 'unused' && usage === undefined ? (
        <Loading />
      ) : (
        <NoMatches onClear={() => setFilter({ ...NO_FILTER, sort })} />
      )}
    </>
  );
}

function Figures({ tools, tokens }: { tools: UsedTool[]; tokens: number }): ReactNode {
  const t = useT();
  const format = useFormat();
  const calls = callsOf(tools);
  const uses = tools.flatMap(({ use }) => use ?? []);
  const latest = uses.reduce((most, { lastCall }) => Math.max(most, lastCall ?? 0), 0);
  const [first] = uses;
  const since = uses.reduce((least, use) => Math.min(least, use.since), Infinity);
  return (
    <>
      <span role="img" aria-label={t('tools:tokens', { tokens })}>
        <Text tone={tokensOf(tools) === 0 ? 'neutral' : undefined}>{format.number(tokens)}</Text>
      </span>
      <span role="img" aria-label={calls === null ? '–' : t('tools:calls', { count: calls })}>
        <Text tone={calls ? undefined : 'neutral'}>{calls === null ? '–' : format.number(calls)}</Text>
      </span>
      <Text small truncate tone="neutral">
        {!first
          ? '–'
          : latest > 0
            ? (format.ago(first.until - latest) ?? t('common:justNow'))
            : tools.some(hadTime)
              ? t('tools:notIn', { span: periodText(t, since, first.until) })
              : t('tools:notYet')}
      </Text>
    </>
  );
}

function GroupLine({ server, tools, all, isOpen }: Group): ReactNode {
  const t = useT();
  const on = tools.filter(({ tool }) => !tool.withheld).length;
  const unused = tools.filter((one) => isUnused(one) && hadTime(one)).length;
  const isWhole = tools.length === all.length;
  return (
    <div className={styles.group} data-open={isOpen}>
      <Row gap={6}>
        <ChevronRight />
        <Text strong truncate>
          {printable(serverTitle(server.name))}
        </Text>
        <Text small truncate tone="neutral">
          {[
            isWhole
              ? t('tools:count', { count: all.length })
              : t('tools:someOf', { shown: tools.length, count: all.length }),
            isWhole && on < all.length && t('tools:off', { count: all.length - on }),
            isWhole && unused > 0 && t('tools:unused.count', { count: unused }),
            server.tools.stored && t('servers:stored'),
          ]
            .filter(Boolean)
            .join(' · ')}
        </Text>
      </Row>
      <Figures tools={tools} tokens={tokensOf(tools)} />
    </div>
  );
}

function ToolLine(one: UsedTool): ReactNode {
  const { tool } = one;
  return (
    <div className={styles.tool}>
      <div>
        <Row gap={6}>
          <Text truncate tone={tool.withheld ? 'neutral' : undefined}>
            {tool.name}
          </Text>
          <ToolMarks tool={tool} besideSwitch />
        </Row>
        <Text small truncate tone="neutral">
          {tool.definition.description?.slice(0, 300)}
        </Text>
      </div>
      <Figures tools={[one]} tokens={tool.tokens} />
    </div>
  );
}
