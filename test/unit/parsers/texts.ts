import fc from 'fast-check';

export const SEEDED = { seed: 1404, numRuns: 1000 };

/** Texts made of the pieces that a parser cares about. */
export const madeOf = (pieces, maxLength = 20) =>
  fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: 'max' });

const space = fc.constantFrom('', '', ' ', '\n', '\t\r\n ');
const spaced = (text) => fc.tuple(space, text, space).map((parts) => parts.join(''));
const string = madeOf(['a', '\\"', '\\\\', '\\u0061', '\\ud800', '\\n', '文', '\u2028', ...'{}[],: '], 5).map(
  (text) => `"${text}"`,
);
const jsonId = fc.oneof(
  string,
  fc.constantFrom('0', '7', '-12', '1.50', '1e3', '1E+400', '12345678901234567890'),
);
const membersOf = (members) =>
  members.map((pairs) => `{${pairs.map((pair) => pair.join(':')).join(',') || ' '}}`);

/** JSON as no `JSON.stringify` writes it: any spacing, escapes, long numbers and repeated keys. */
export const json = fc.letrec((tie) => ({
  value: spaced(
    fc.oneof({ maxDepth: 3 }, jsonId, fc.constantFrom('true', 'null'), tie('array'), tie('object')),
  ),
  array: fc.array(tie('value'), { maxLength: 3 }).map((items) => `[${items.join(',') || ' '}]`),
  object: membersOf(
    fc.array(fc.tuple(spaced(fc.oneof(string, fc.constantFrom('"id"', '"__proto__"'))), tie('value')), {
      maxLength: 4,
    }),
  ),
}));

const member = (key, value) => fc.tuple(fc.constant(`"${key}"`), spaced(value));
const inAnyOrder = (members) =>
  membersOf(fc.tuple(...members).chain((all) => fc.shuffledSubarray(all, { minLength: all.length })));
const VERSION = member('jsonrpc', fc.constant('"2.0"'));

export const request = inAnyOrder([
  VERSION,
  member('id', jsonId),
  member('method', string),
  member('params', json.object),
]);

/** An object with the members of a message, each of any type, missing or repeated. */
export const likeAMessage = membersOf(
  fc.array(
    fc.oneof(
      VERSION,
      ...['jsonrpc', 'id', 'method', 'params', 'result', 'error'].map((key) => member(key, json.value)),
    ),
    { maxLength: 6 },
  ),
);

/** `texts` with a stretch cut out, or replaced by a stray character. */
export const damaged = (texts) =>
  fc
    .tuple(texts, fc.nat(), fc.nat(4), fc.constantFrom('', ...'"\\{}[],\0\ufeff'))
    .map(([text, at, length, stray]) => {
      const start = at % (text.length + 1);
      return text.slice(0, start) + stray + text.slice(start + length);
    });
