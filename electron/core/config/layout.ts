import { distance } from 'fastest-levenshtein';
import { say } from '#shared/message';
import { isEntryKey, looksLikeServer, shownKey } from './entry-keys';
import type { Problems } from './problems';
import { fieldAt, fieldsOf, type Block, type Field } from './tree';

export const SERVERS_KEY = 'mcp_servers';

/** Finds servers that are in the file but not where they would be read. The rest of the file is Hermes's. */
export function checkLayout(root: Block, problems: Problems): void {
  const servers = root.fields.get(SERVERS_KEY);
  if (servers?.hides) warnOfHiddenBlocks(servers, problems);

  const fields = [...root.fields].sort(([, a], [, b]) => a.line - b.line);
  const anchored = new Set(fieldsOf(servers?.value).map(([, { value }]) => value));
  let followsServers = false;
  for (const [key, { line, value }] of fields) {
    const name = shownKey(key);
    const isStray = looksLikeServer(value) && fieldsOf(value).every(([inner]) => isEntryKey(inner));
    const nested = fieldAt(value, SERVERS_KEY);
    if (key !== SERVERS_KEY && resemblesServersKey(key) && fieldsOf(value).length > 0) {
      const message = say('config:layout.misnamed', { name });
      if (fieldAt(root, SERVERS_KEY)) problems.warn(line, null, message);
      else problems.error(line, null, message);
    } else if (followsServers && isStray && !anchored.has(value)) {
      problems.warn(line, null, say('config:indent.serverTooShallow', { name }));
    } else if (!servers && nested) {
      problems.warn(nested.line, null, say('config:indent.serversNested', { name }));
    }
    followsServers = key === SERVERS_KEY || (followsServers && isStray);
  }
}

function resemblesServersKey(key: string): boolean {
  return key.length < 20 && distance(key.toLowerCase().replace(/[^a-z]/g, ''), 'mcpservers') <= 2;
}

function warnOfHiddenBlocks(winner: Field, problems: Problems): void {
  for (let hidden = winner.hides; hidden; hidden = hidden.hides) {
    const names = fieldsOf(hidden.value).map(([name]) => shownKey(name));
    const values = { ignored: hidden.line, names: names.join(', ') };
    problems.warn(
      winner.line,
      null,
      names.length > 0
        ? say('config:layout.duplicateBlock', values)
        : say('config:key.duplicate', { key: SERVERS_KEY, ignored: hidden.line }),
    );
  }
}
