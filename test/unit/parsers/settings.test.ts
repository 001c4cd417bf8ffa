import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readSnippet } from '#core/apps/import/snippet';
import { parseEnv } from '#core/config/env-file';
import { splitWords } from '#core/config/shell-words';
import { withEnvValue } from '#core/editing/secrets/env-file';
import { TalariaError } from '#shared/errors';
import { damaged, json, madeOf, SEEDED } from './texts';

const holds = (...parts) => fc.assert(fc.property(...parts), SEEDED);

describe('.env', () => {
  const files = madeOf(['A=', 'B = ', 'export ', 'x', '${A}', '\r\n', '\n', '\n', ...' #"\'\\=\t文']);

  test('a value is written so that it reads back and no other changes, or it is refused', () =>
    holds(files, madeOf(['x', '${A}', ...' #"\'\\=\n\r$`文'], 6), (text, value) => {
      let written;
      try {
        written = withEnvValue(text, 'B', value);
      } catch (error) {
        expect(error).toBeInstanceOf(TalariaError);
        // Only what has no spelling is refused, or a file whose open quote would swallow it.
        expect(/^\w+$/.test(value) && !/["']/.test(text)).toBe(false);
        return;
      }
      expect(parseEnv(written)).toEqual(new Map([...parseEnv(text), ['B', value]]));
    }));

  test('variables that double each other are refused before they fill the memory', () => {
    expect(() => parseEnv(`A=xx\n${'A=${A}${A}\n'.repeat(40)}`)).toThrow('5 MB');
  });

  // Anything worse than linear would take many minutes.
  test.each([' ', '\n', '\\"', "'", '#', '${a', 'A="\n'])('a flood of %j is read and written', (unit) => {
    for (const start of ['A=x', 'A="']) {
      const text = `B=old\n${start}${unit.repeat(500_000 / unit.length)}x`;
      expect(parseEnv(withEnvValue(text, 'B', 'new')).get('B')).toBe('new');
    }
  });
});

describe('snippets', () => {
  const EXAMPLES = [
    '```json\n{"mcpServers": {"a": {"command": "npx", "args": ["-y", "p"], "env": {"K": "${input:k}"}}}}\n```',
    '"a": {"url": "https://a.example/mcp", "headers": {"K": "<key>"}}, // more',
    '[mcp_servers.a]\ncommand = "uvx"\nargs = ["p"]\n[mcp_servers.a.env]\nK = "v"',
    'mcp_servers:\n  a: &a\n    command: x\n  b: {<<: *a, args: [1]}',
    'export K=$(cat k)\nclaude mcp add a -e K="$K" -- npx -y p \\\n  --flag',
    `cursor://a.example/mcp/install?name=a&config=${btoa('{"command":"npx p"}')}`,
    'vscode:mcp/install?%7B%22name%22%3A%22a%22%2C%22command%22%3A%22x%22%7D',
  ];
  const KEYS = ['command', 'args', 'env', 'url', 'headers', 'type', 'tools', 'oauth', 'timeout', 'envFile'];
  const oddEntry = fc
    .array(fc.tuple(fc.constantFrom(...KEYS), json.value), { maxLength: 3 })
    .map((members) => members.map(([key, value]) => `,"${key}":${value}`).join(''))
    .map((members) => `{"mcpServers":{"a":{"command":"x"${members}}}}`);

  function expectRead(text) {
    const { servers, problems } = readSnippet(text);
    expect(servers.length > 0 || problems.some(({ severity }) => severity === 'error')).toBe(true);
    for (const { line } of [...servers, ...problems])
      expect(line).toBeLessThanOrEqual(text.split(/[\r\n]/).length + 1);
  }

  test('a damaged one gives a server or an error, on a line that it has', () =>
    holds(fc.oneof(damaged(damaged(fc.constantFrom(...EXAMPLES))), oddEntry), expectRead));

  test('words that are quoted come back as they were', () =>
    holds(fc.array(madeOf([...'a "\\$#*文'], 5)), (words) => {
      expect(splitWords(words.map((word) => `'${word}'`).join(' '))).toEqual(words);
    }));

  test.each(['`', ' ', '"', '/*', '{', 'a.'])('a flood of %j is read or refused', (unit) => {
    const flood = (length) => unit.repeat(length / unit.length);
    for (const start of ['', '{"a":"', '```\n']) expectRead(start + flood(200_000));
    // A command line has a limit, but a page may have many.
    expectRead(`\`\`\`\nnpx ${flood(8000)}x\n\`\`\`\n`.repeat(50));
  });
});
