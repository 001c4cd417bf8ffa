import { ALWAYS_NOTABLE, termsOf, type Term } from '#core/activity/search';
import type { HistoryQuery } from '#shared/history';
import type { Database, SqlValue } from './database';
import type { DatabaseFile } from './database-file';
import { HOUR_MS, lastIdIn } from './rows';

// SQLite runs on the thread that carries calls, so no statement looks at more rows than this,
// and a scan makes way for other work as soon as it has had its turn.
const SLICE_IDS = 1000;
const TURN_MS = 0.5;

export type Selection = Omit<HistoryQuery, 'limit'>;

/** `FROM … WHERE …` for the selected events among one slice of ids, and the values to run it with. */
export interface Slice {
  clause: string;
  values: SqlValue[];
}

const SEARCHED = `concat_ws(' ', server, agent, tool, text, project, detail ->> '$.failure.evidence', detail ->> 'model')`;
const TOOL_NAME = `replace(server, coalesce('@' || project, ''), '') || '_' || tool`;
const TAGS = [`'kind:' || kind`, `'outcome:' || outcome`];
const TAGS_IN_DETAIL = [
  `kind || ':' || coalesce(detail ->> 'state', detail ->> 'event')`,
  `coalesce(detail ->> '$.failure.summary.phrase.id', detail ->> '$.finding.rule.phrase.id', detail ->> '$.problem.phrase.id')`,
  ...['added', 'removed', 'changed'].map(
    (change) => `iif(json_array_length(detail, '$.${change}'), 'refresh:${change}', NULL)`,
  ),
];

/** SQL in which each `?` stands for the one value beside it. */
type Test = [sql: string, value: SqlValue | undefined];

/** Any one of these finds the term. */
function testsFor({ word, toolNames, tags }: Term): Test[] {
  const isAmong = (all: string[]): string =>
    all.map((tag) => `${tag} IN (SELECT value FROM json_each(?))`).join(' OR ');
  return [
    [String.raw`${SEARCHED} LIKE ? ESCAPE '\'`, `%${word.replace(/[\\%_]/g, '\\$&')}%`],
    ...toolNames.map((pattern): Test => [`${TOOL_NAME} LIKE ?`, pattern]),
    [
      `${isAmong(TAGS)} OR (detail NOT NULL AND (${isAmong(TAGS_IN_DETAIL)}))`,
      tags.length > 0 ? JSON.stringify(tags) : undefined,
    ],
  ];
}

function sliceOf(selection: Selection): Slice {
  const { server, name, project, agent, kinds, outcome, notable, since, until } = selection;
  const tests: Test[] = [
    ['server = ?', server],
    [`server IN (?, ? || '@' || project)`, name],
    ['project = ?', project],
    ['agent = ?', agent],
    ['outcome = ?', outcome],
    ['time >= ?', since],
    ['time < ?', until],
    [`kind IN ('${ALWAYS_NOTABLE.join(`', '`)}') OR level <> ?`, notable ? 'info' : undefined],
  ];
  const used = [...tests.map((test) => [test]), ...termsOf(selection).map(testsFor)]
    .map((either) => either.flatMap(([test, value]) => (value === undefined ? [] : [{ test, value }])))
    .filter((either) => either.length > 0);
  const conditions = used.map((either) => `(${either.map(({ test }) => test).join(' OR ')})`);
  if (kinds) conditions.push(`kind IN (${kinds.map(() => '?').join()})`);
  const source =
    kinds?.length && !kinds.includes('call')
      ? `events INDEXED BY other_kinds WHERE kind <> 'call' AND`
      : 'events WHERE';
  return {
    clause: `FROM ${source} ${[...conditions, 'id BETWEEN ? AND ?'].join(' AND ')}`,
    values: [
      ...used.flat().flatMap(({ test, value }) => Array.from(test.matchAll(/\?/g), () => value)),
      ...(kinds ?? []),
    ],
  };
}

function boundsOf(
  database: Database,
  { after = 0, before = Infinity, since, until }: Selection,
): { low: number; high: number } {
  const hours = [Math.floor((since ?? -Infinity) / HOUR_MS), Math.floor((until ?? Infinity) / HOUR_MS)];
  const [ids] = database.rows<{ first: number | null; last: number | null }>(
    'SELECT min(first_id) AS first, max(last_id) AS last FROM hours WHERE hour BETWEEN ? AND ?',
    ...hours,
  );
  const oldest = database.number('SELECT min(id) FROM events') ?? Infinity;
  return {
    low: Math.max(after + 1, oldest, ids?.first ?? Infinity),
    high: Math.min(before - 1, ids?.last ?? 0),
  };
}

/**
 * Hands the selection to `visit` one slice at a time, until it returns `true` or `signal` aborts.
 * Returns the last id that the history held at the start; later events are left out.
 */
export async function scan(
  file: DatabaseFile,
  selection: Selection,
  visit: (database: Database, slice: Slice) => boolean,
  signal?: AbortSignal,
): Promise<number> {
  const { clause, values } = sliceOf(selection);
  const { lastId, bounds } = await file.use((database) => ({
    lastId: lastIdIn(database),
    bounds: boundsOf(database, selection),
  }));
  let [low, high] = [bounds.low, Math.min(bounds.high, lastId)];

  const takeTurn = (database: Database): void => {
    for (const start = performance.now(); low <= high && performance.now() - start < TURN_MS;) {
      const size = Math.min(SLICE_IDS, high - low + 1);
      const first = selection.order === 'oldest' ? low : high - size + 1;
      if (visit(database, { clause, values: [...values, first, first + size - 1] })) low = Infinity;
      else if (selection.order === 'oldest') low += size;
      else high -= size;
    }
  };
  do {
    await file.use(takeTurn);
    await file.pace.makeWay();
  } while (low <= high && !signal?.aborted);
  return lastId;
}
