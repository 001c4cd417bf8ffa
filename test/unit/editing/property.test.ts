import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { applyOperations } from '#core/editing/yaml/apply-operations';
import { ConfigEditor } from '#core/editing/config-editor';
import { FakeClock } from '../../support/fake-clock';
import { configsWithAnEdit, intendedReading, referenceReading } from '../../support/generated-config';

const seed = Number(process.env.EDIT_SEED ?? 4);
const numRuns = Number(process.env.EDIT_RUNS ?? 600);
const timeout = numRuns * 300;

function isSubsequence(short, long) {
  let found = 0;
  for (let at = 0; at < long.length; at++) if (long[at] === short[found]) found++;
  return found >= short.length;
}

/** The bytes that the edit may replace, by the generator's own notes. */
function target({ text, spans, operation }) {
  const path = ['mcp_servers', operation.server, ...(operation.path ?? [])];
  const chain = path.map((_, depth) => spans.get(JSON.stringify(path.slice(0, depth + 1))));
  const written = chain.slice(0, chain.includes(undefined) ? chain.indexOf(undefined) : undefined);
  const last = written.at(-1);
  if (!last) return { start: text.length, end: text.length, onlyAdds: text !== '{}' };

  const lendsAnchor = [...spans.values()].some(
    (span) =>
      span.anchor &&
      new RegExp(`\\*${span.anchor}\\b`).test(text) &&
      (written.includes(span) ||
        (span.start >= last.start && span.end <= last.end && written.length === path.length)),
  );
  if (lendsAnchor) return chain[0];
  if (operation.op === 'set' && last.scalar && !last.aliased && written.length === path.length) {
    return { start: last.scalar[0], end: last.scalar[1], exact: true };
  }
  if (written.length < path.length && !last.aliased && operation.op !== 'unset')
    return { ...last, onlyAdds: true };
  // Removing a key may leave its map empty, or spell out the merge that would bring the key back.
  const loses = ['remove', 'unset'].includes(operation.op) && written.length === path.length;
  const siblings = [...spans.keys()].filter(
    (id) => JSON.stringify(JSON.parse(id).slice(0, -1)) === JSON.stringify(path.slice(0, -1)),
  );
  const merges = path.length === 3 && text.slice(chain[1]?.start, chain[1]?.end).includes('<<: ');
  return loses && (siblings.length === 1 || path.length > 3 || merges) ? written.at(-2) : last;
}

test('each edit gives exactly the intended reading', { timeout }, () => {
  fc.assert(
    fc.property(configsWithAnEdit, ({ text, operation }) => {
      const edited = applyOperations(text, [operation]);
      expect(referenceReading(edited)).toEqual(intendedReading(referenceReading(text), operation));
    }),
    { seed, numRuns },
  );
});

test('no edit changes a byte outside its target', { timeout }, () => {
  fc.assert(
    fc.property(configsWithAnEdit, (sample) => {
      const { text } = sample;
      const edited = applyOperations(text, [sample.operation]);
      const { start, end, exact, onlyAdds, inFlow } = target(sample);
      let [head, tail] = [text.slice(0, start), text.slice(end)];
      if (!exact) {
        // A key's own indentation, comma, comment and line break go with it.
        head = head.replace(inFlow ? /,?(\s+#.*)?\s*$/ : /\s*$/, '');
        if (inFlow) tail = tail.replace(/^,? *(#.*)?\s*/, '');
      }
      if (start < text.length) {
        expect(edited.slice(0, head.length)).toBe(head);
        expect(edited.slice(edited.length - tail.length)).toBe(tail);
      }
      if (onlyAdds && !/mcp_servers['"]?: *\{\}/.test(text)) expect(isSubsequence(text, edited)).toBe(true);
      expect(edited.startsWith('\ufeff')).toBe(text.startsWith('\ufeff'));
      expect(edited).not.toMatch(text.includes('\r\n') ? /(?<!\r)\n/ : /\r/);
      // Removing the last lines may leave a blank one last.
      const endsAtBlankLine = !text.endsWith('\n') && /\n\r?\n/.test(text) && edited.length < text.length;
      if (text.length > 1 && edited.length > 1 && !endsAtBlankLine)
        expect(edited.endsWith('\n')).toBe(text.endsWith('\n'));
      if (/^\ufeff?\{/.test(text)) expect(JSON.parse(edited.replace('\ufeff', ''))).toBeTypeOf('object');
    }),
    { seed, numRuns },
  );
});

test('undo restores the file exactly, with or without a hand edit in between', { timeout }, async () => {
  const folder = await mkdtemp(join(tmpdir(), 'talaria-edit-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  let count = 0;
  await fc.assert(
    fc.asyncProperty(configsWithAnEdit, fc.boolean(), async ({ text, operation }, byHand) => {
      const path = join(folder, `${count++}.yaml`);
      const editor = new ConfigEditor({
        path,
        backupsFolder: join(folder, 'backups'),
        clock: new FakeClock(),
      });
      await writeFile(path, text);
      fc.pre((await editor.apply({ operations: [operation] })).changed);
      const handEdit = (source) => (byHand ? source.replace('some-model', '别的') : source);
      await writeFile(path, handEdit(await readFile(path, 'utf8')));
      await editor.undo();
      expect(await readFile(path, 'utf8')).toBe(handEdit(text));
    }),
    { seed, numRuns: Math.ceil(numRuns / 4) },
  );
});
