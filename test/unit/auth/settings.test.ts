import { expect, it } from 'vitest';
import { loosenedChecks } from '#core/auth/loosened';
import { redirectOf } from '#core/auth/redirect';
import { readPlainEntry } from '#core/config/entry';

const read = (entry) =>
  readPlainEntry('notes', { url: 'https://notes.example/mcp', auth: 'oauth', ...entry });

it.each([
  { omit_params: ['resource', 'state'] },
  { omit_params: 'code_challenge' },
  { authorize_params: { redirect_uri: 'https://other.example' } },
  { authorize_params: { code_challenge_method: 'plain' } },
  { authorize_params: { resource: 'https://other.example' } },
])('%j is refused', (oauth) => {
  expect(read({ oauth }).error).toMatchObject({
    key: `oauth.${Object.keys(oauth)[0]}`,
    message: expect.stringContaining('sets itself'),
  });
});

it.each([
  { redirect_host: 'http://localhost:8080' },
  { token_endpoint_auth_method: 'private_key_jwt' },
  { flow: 'pkce' },
  { application_type: 'spa' },
  { client_metadata_url: 'http://desk.example/client.json' },
])('%j is named as unused, and does not stop the server', (oauth) => {
  const { config, problems } = read({ oauth });
  expect(problems).toMatchObject([{ severity: 'warning', key: `oauth.${Object.keys(oauth)[0]}` }]);
  expect(redirectOf(config.oauth).uriAt(7)).toBe('http://127.0.0.1:7/callback');
});

it.each([
  [{ redirect_host: 'localhost' }, '127.0.0.1', 0],
  [{ redirect_host: '[::1]', redirect_port: 7 }, '::1', 7],
  [{ redirect_host: '0.0.0.0' }, '127.0.0.1', 0],
  [{ redirect_uri: 'http://localhost:7/done' }, '127.0.0.1', 7],
  [{ redirect_uri: 'https://proxy.example:8443/done', redirect_port: 7 }, '127.0.0.1', 7],
])('with %j, Talaria listens on %s, port %i', (oauth, host, port) => {
  expect(redirectOf(read({ oauth }).config.oauth)).toMatchObject({ host, port });
});

it.each([
  [{ ssl_verify: false, auth: null }, ['ssl_verify']],
  [{ ssl_verify: '/etc/ca.pem' }, []],
  [{ oauth: { redirect_host: 'localhost', omit_params: ['prompt'] } }, []],
  [
    { oauth: { redirect_host: 'desk.example', omit_params: ['iss'] } },
    ['oauth.omit_params', 'oauth.redirect_host'],
  ],
])('%j loosens %j', (entry, keys) => {
  expect(loosenedChecks(read(entry).config).map(({ key }) => key)).toEqual(keys);
});
