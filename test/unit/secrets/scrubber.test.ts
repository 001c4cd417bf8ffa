import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Payload } from '#core/base/payload';
import { REDACTED, Scrubber, scrubPayload } from '#core/secrets/scrubber';
import { isSecretName } from '#shared/secret-names';

function knowing(...secrets) {
  const scrubber = new Scrubber();
  scrubber.setSecrets('test', secrets);
  return scrubber;
}

describe('credentials of a known shape', () => {
  // What stands between « and » must be replaced, and nothing else.
  test.each([
    'bad credentials: «ghp_a», «github_pat_11AB_cd»',
    'key («sk-ant-api03-a_b-c») or «sk-1».',
    'line\\n«sk-abc» q%3D«sk-abc» \u001b[31m«ghp_abc»',
    'Authorization: Bearer «eyJ.a-b_c/d+e==», next',
    'authorization: bearer «abc»',
    'Authorization: Basic «dXNlcjpwdw==»',
    '/mcp?TOKEN=«a»&page=2&api_key=«b»&clientSecret=«c»',
    'Password=«p@ss/w0rd»;Server=db',
    'password="«two \\" words»" secret=\'«a b»\' user="me"',
    '{"log":"token=\\"«a b»\\" ok"}',
    'password="«never closed»\nnext line',
    '{"access_token": "«abcdefgh»", "token_type": "bearer", \'Api-Key\': \'«abcdefgh»\'}',
    'postgres://admin:«p@ss:w#rd»@db:5432/app redis://:«pw»@cache',
    'https://me@example.test:«pw»@example.test/',
    'token=«literal»${SUFFIX}',
    'task-runner, risk-free, disk-1 and graphp_x',
    'Unexpected token: }. Missing bearer token',
    'WWW-Authenticate: Bearer error="invalid_token"',
    'http://localhost:8080/a@b http://localhost:80?to=a@b ssh://git@example.test',
    'Bearer ${TOKEN} key=${env:KEY} password="${PW}" https://${env:USER}:${env:PW}@example.test',
  ])('%s', (marked) => {
    expect(new Scrubber().scrub(marked.replace(/[«»]/g, ''))).toBe(marked.replace(/«.*?»/g, REDACTED));
  });
});

describe('known secrets', () => {
  test('are found in JSON, in URLs and line by line', () => {
    const secret = 'pa"ss word/文+\r\n  second line\nend';
    const spellings = [
      secret,
      JSON.stringify(secret).slice(1, -1),
      encodeURIComponent(secret),
      'second+line',
      'second line',
    ];
    expect(spellings.map((text) => knowing(secret).scrub(`<${text}>`))).toEqual(
      Array(5).fill(`<${REDACTED}>`),
    );
  });

  test('leave nothing of each other, or of a credential, where they overlap', () => {
    expect(knowing('abcdefgh', 'efghijkl').scrub('abcdefghijkl')).toBe(REDACTED);
    expect(knowing('password').scrub('password=hunter2')).toBe(`${REDACTED}=${REDACTED}`);
  });

  test('are replaced one source at a time', () => {
    const scrubber = knowing('first-value');
    scrubber.setSecrets('other', ['other-value']);
    scrubber.setSecrets('test', ['later-value']);
    expect(scrubber.scrub('first-value other-value later-value')).toBe(`first-value ${REDACTED} ${REDACTED}`);
  });

  test('exclude short values and bare references', () => {
    expect(knowing('1234567', '${API_TOKEN}').scrub('1234567 ${API_TOKEN}')).toBe('1234567 ${API_TOKEN}');
  });

  test('are told by their names', () => {
    const names = ['GITHUB_TOKEN', 'x-api-key', 'Authorization', 'Cookie', 'dbPassword', 'SECRET'];
    expect([...names, 'PATH', 'REGION'].filter(isSecretName)).toEqual(names);
  });
});

describe('whatever the text', () => {
  const pieces = [
    'token=',
    'Bearer ',
    'sk-',
    'ghp_',
    '://',
    'key": "',
    '${A}',
    REDACTED,
    'REDACTED',
    ...':@/"\'\\ \n&]a1\ud800',
  ];
  const text = (limits) => fc.string({ unit: fc.constantFrom(...pieces), ...limits });
  const options = { seed: 8, numRuns: 3000 };

  test('scrubbing twice changes nothing more', () => {
    const property = fc.property(text({ maxLength: 30, size: 'max' }), fc.array(text()), (input, secrets) => {
      const scrubber = knowing(...secrets);
      const once = scrubber.scrub(input + secrets.join(input));
      expect(scrubber.scrub(once)).toBe(once);
    });
    fc.assert(property, options);
  });

  test('a known secret is gone', () => {
    const property = fc.property(text(), fc.string({ minLength: 8 }), text(), (before, secret, after) => {
      expect(knowing(secret).scrub(before + secret + after)).not.toContain(secret);
    });
    fc.assert(property, options);
  });

  test('a payload stays JSON, and its strings hold no known secret', () => {
    const property = fc.property(fc.jsonValue(), text(), (value, around) => {
      const payload = Payload.of({ value, [around]: [`${around}se"cret-1${around}`] });
      expect(scrubPayload(knowing('se"cret-1'), payload).text).not.toContain('cret-1');
    });
    fc.assert(property, { ...options, numRuns: 500 });
  });

  // Anything worse than linear would take hours here, and a deep pattern would overflow the stack.
  test.each(['a', '://a:', 'token="\\', 'key', 'key":"', 'sk-', '${a'])('32 MB of %j is scrubbed', (unit) => {
    const flood = `token=a Bearer ://${unit.repeat(2 ** 25 / unit.length)}\nsk-last`;
    expect(knowing('aaaaaaab').scrub(flood).slice(-11)).toBe(`\n${REDACTED}`);
  });
});

describe('payloads', () => {
  test('keep the bytes of everything but the strings that change', () => {
    const around = (text) =>
      `{ "id": 1234567890123456789, "n": 1.50, "s": "\\u00e9", "__proto__": [{"text": "${text}"}] }`;
    const scrubbed = scrubPayload(
      knowing('1234567890'),
      Payload.parse(around('a\\n\\u0073k-abc 1234567890')),
    );
    expect(scrubbed.text).toBe(around(`a\\n${REDACTED} ${REDACTED}`));
  });

  test('keep binary content, but not text that merely stands under "data"', () => {
    const data = 'AAAAabcdefghAkey==';
    const content = [
      { type: 'image', data },
      { data, type: 'audio' },
      { type: 'resource', resource: { uri: 'a:b', blob: data } },
    ];
    const scrubbed = scrubPayload(knowing('abcdefgh'), Payload.of({ content, error: { data: 'abcdefgh' } }));
    expect(scrubbed.value).toEqual({ content, error: { data: REDACTED } });
  });

  test('lose long values under secret names, and secrets used as names', () => {
    const payload = Payload.of({
      password: 'long enough',
      key: 'short',
      token: '${API_TOKEN}',
      'sk-a': ['key', 'long enough'],
    });
    expect(scrubPayload(new Scrubber(), payload).value).toEqual({
      password: REDACTED,
      key: 'short',
      token: '${API_TOKEN}',
      [REDACTED]: ['key', 'long enough'],
    });
  });

  test('are returned themselves when clean', () => {
    const payload = Payload.parse('{"text": "task-runner \\u00e9"}');
    expect(scrubPayload(knowing('abcdefgh'), payload)).toBe(payload);
  });
});

test('what a cut has left of a secret is replaced', () => {
  const scrubber = new Scrubber();
  scrubber.setSecrets('test', ['correct horse battery']);
  expect(scrubber.scrub('It said correct horse b… and stopped')).toBe('It said [REDACTED]… and stopped');
  expect(scrubber.scrub('at postgres://me:hunt…')).toBe('at postgres://me:[REDACTED]…');
  expect(scrubber.scrub('a correct answer…')).toBe('a correct answer…');
});

test.each([
  ['Python', String.raw`a/b&c\u00e9-secret`],
  ['PHP', String.raw`a\/b&c\u00e9-secret`],
  ['Go', String.raw`a/b\u0026cé-secret`],
])('a known secret is hidden as %s writes it in JSON', (_, spelling) => {
  const scrubber = new Scrubber();
  scrubber.setSecrets('config', ['a/b&cé-secret']);
  expect(scrubber.scrubKnown(`{"said":"${spelling}"}`)).toBe('{"said":"[REDACTED]"}');
});
