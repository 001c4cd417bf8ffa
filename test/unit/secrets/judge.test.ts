import { describe, expect, test } from 'vitest';
import { Payload } from '#core/base/payload';
import { digest, sourceOf } from '#core/catalog/listing/stored-listing';
import { readPlainEntry } from '#core/config/entry';
import { redact } from '#core/config/report';
import { literalSecrets } from '#core/editing/secrets/literal-secrets';
import { REDACTED, Scrubber, scrubKnownInPayload, scrubPayload } from '#core/secrets/scrubber';
import { invent, labelledEntries } from '../../fixtures/labelled-entries';

const configOf = (entry) => readPlainEntry('a', entry.url ? entry : { command: 'npx', ...entry }).config;
const mapTexts = (entry, change) =>
  JSON.parse(JSON.stringify(entry), (_, value) =>
    typeof value === 'string' ? change(invent(value)) : value,
  );

describe('in an entry, what stands between « and » is hidden and can be moved, and nothing else', () => {
  test.each([
    { env: { MYSQL_PASS: '«hunter2»', DB_PWD: '«orchid»', ADO_PAT: '«abcdefghij»', CONTEXT: '«{jwt}»' } },
    {
      env: {
        MAX_TOKENS: '10000000',
        SSH_KEY_PATH: '/home/me/.ssh/id_rsa',
        PWD: '/home/me',
        BYPASS: 'everything',
      },
    },
    {
      env: {
        API_KEY_PROD: '«abcdefghij»',
        API_KEY_FILE: 'klmnopqrst',
        PASSWORD_USER: 'ana',
        AUTH: 'service_account',
      },
    },
    {
      env: {
        SECRET: '«/{a39}»',
        DATA: '/srv/{a12}/data-1',
        VAULT_SECRET_ID: '«{uuid}»',
        SECRET_ID: 'prod/payments/db',
      },
    },
    {
      env: {
        CHROMATIC_PROJECT_TOKEN: '«abcdefghij»',
        FACEBOOK_PAGE_TOKEN: '«klmnopqrst»',
        PAGERDUTY_ROUTING_KEY: '«{h32}»',
        AUTH_HEADER: '«{a24}»',
        API_KEY_EMBEDDING_MODEL: '«{a28}»',
      },
    },
    {
      env: {
        JIRA_PROJECT_KEY: 'PLATFORM2',
        NEXT_PAGE_TOKEN: '{a32}',
        ROUTING_KEY: 'orders.created',
        API_KEY_HEADER: 'X-Api-Key',
      },
    },
    { args: ['server', '--token', '«-Q{a24}»', '--auth', '-disable-telemetry-now'] },
    { url: 'https://a.example', oauth: { authorize_params: { id_token_hint: '«{jwt}»', prompt: 'login' } } },
    { env: { TOKEN: '${MINE}', DSN: 'postgres://${env:USER}:${env:PW}@db/app', AUTH: 'Bearer ${MINE}' } },
    { env: { DSN: 'postgres://«{h32}»@db/app', CACHE: 'redis://${USER}:«p@ss»@cache' } },
    { url: 'https://a.example/mcp', headers: { 'X-Auth': '«abcdefghij»', 'X-Who': 'Bearer «abcdefghij1»' } },
    { url: 'https://a.example/s/«{a32}»/mcp' },
    { url: 'https://a.example/projects/{uuid}/mcp?page_token={a32}' },
    { args: ['server', '--config', '{"port":1,"apiKey":"«abcdefghij»","on":true}'] },
    { args: ['server', '--connection-string', 'Server=db;Password=«two words»;Encrypt=true'] },
    { args: ['server', '--no-auth', 'some-folder', '--token', '«abc=defghij»', '--user', '1000:1000'] },
    { args: ['-c', 'TOKEN=$(curl a.example) KEY=$OTHER_KEY run --password «orchid» --port 1'] },
    { args: ['-y', '{a32}', 'image@sha256:12{h62}'] },
    {
      args: ['server', '-p', '«hunter2»', '«orchid»'],
      env: { WHO: '«ana»' },
      secret_values: ['-p', 'args.4', 'who'],
    },
    { env: { API_KEY: 'ghp_{a36}', BUILD: '{h40}' }, plain_values: ['API_KEY', 'BUILD'] },
    { url: 'https://a.example/{uuid}/mcp?s=«abc»', secret_values: ['s'], plain_values: ['token'] },
  ])('%j', (marked) => {
    const config = configOf(mapTexts(marked, (text) => text.replace(/[«»]/g, '')));
    expect(redact(config)).toEqual(configOf(mapTexts(marked, (text) => text.replace(/«.*?»/g, REDACTED))));
    const secrets = [];
    mapTexts(marked, (text) => secrets.push(...[...text.matchAll(/«(.*?)»/g)].map(([, secret]) => secret)));
    expect(
      literalSecrets(config)
        .map(({ value }) => value)
        .sort(),
    ).toEqual(secrets.sort());
  });
});

test('a secret that a variable falls back to is hidden, but not moved', () => {
  const config = configOf({ env: { API_KEY: '${env:KEY:-abcdefghij}', MODE: '${env:MODE:-standard}' } });
  expect(redact(config).env).toEqual({ ...config.env, API_KEY: `\${env:KEY:-${REDACTED}}` });
  expect(literalSecrets(config)).toEqual([]);
});

// Anything worse than linear would take minutes.
test.each([
  'a',
  'a=',
  'a:',
  '"a":"',
  '://',
  '://a:',
  '/',
  '?a=',
  '--a ',
  'aB1',
  'a=b;',
  '${a',
  'a@',
  'a.',
  ' ',
  '1',
])('a value of 200 KB of %j is judged', (unit) => {
  const flood = `x${unit.repeat(200_000 / unit.length)}`;
  const env = { A: flood, B_KEY: `${flood}\n`, C: `a://b/${flood}`, PASS: 'orchid' };
  expect(literalSecrets(configOf({ args: ['server', flood], env })).map(({ value }) => value)).toContain(
    'orchid',
  );
});

test.each([
  'login failed: MYSQL_PASS=«hunter22» Pwd=«orchid1»; {"db_pwd": "«hunter22»"}',
  'sent «{jwt}». Then «xoxb-{d12}-{a24}», «AKIA{U16}», «npm_{a36}» and «lin_api_{a40}»',
  '{pem-start}«\n{b64}\n»{pem-end}',
  'pass=12 bypass=everything PWD=/home/me auth=required commit {h40} msg_{a24} {uuid}',
])('text is scrubbed by the same names and formats: %j', (template) => {
  const marked = invent(template);
  expect(new Scrubber().scrub(marked.replace(/[«»]/g, ''))).toBe(marked.replace(/«.*?»/gs, REDACTED));
});

test('a payload keeps what only has a name like a secret’s', () => {
  const kept = { key: 'prod/customers.csv', progressToken: 'call-12345', max_tokens: '10000000' };
  const { value } = scrubPayload(new Scrubber(), Payload.of({ ...kept, pwd: 'orchid' }));
  expect(value).toEqual({ ...kept, pwd: REDACTED });
});

test('what a user must judge loses only known secrets', () => {
  const scrubber = new Scrubber();
  scrubber.setSecrets('test', ['known-"secret']);
  const shown = { key: 'customers', password: 'chosen by the agent', text: 'token=abc' };
  const { value } = scrubKnownInPayload(scrubber, Payload.of({ ...shown, body: 'a known-"secret' }));
  expect(value).toEqual({ ...shown, body: `a ${REDACTED}` });
});

test('the source of a stored listing is what release 1 stored, whatever is judged or marked', () => {
  const entries = Object.values(labelledEntries().entries);
  for (const marks of [{}, { secret_values: ['url', 'MYSQL_USER'], plain_values: ['Authorization'] }])
    expect(digest(entries.map((entry) => sourceOf(configOf({ ...entry, ...marks }))))).toBe(
      '570176c6afe3d94d5761a986717307f7',
    );
});
