import { describe, expect, it } from 'vitest';
import { freshnessOf, NO_GRANT } from '#core/auth/stored-grant';
import { stillServes } from '#core/auth/registration';
import { scopesToAsk } from '#core/auth/scopes';

describe('a token', () => {
  it.each([
    { life: 3600, left: 301, is: 'fresh' },
    { life: 3600, left: 300, is: 'due' },
    { life: 60, left: 16, is: 'fresh' },
    { life: 60, left: 15, is: 'due' },
    { life: undefined, left: 300, is: 'due' },
    { life: 3600, left: 0, is: 'expired' },
  ])('with $left of $life seconds left is $is', ({ life, left, is }) => {
    expect(freshnessOf({ expires_in: life, expires_at: 5000 + left }, 5_000_000)).toBe(is);
  });

  it('with no expiry is used until the server refuses it', () => {
    expect(freshnessOf({ expires_in: 1 }, Date.now())).toBe('fresh');
  });
});

describe('the scopes of a sign-in', () => {
  const earlier = (missingScopes) => ({
    tokens: { scope: 'b' },
    notes: { askedScopes: ['a'], missingScopes },
  });

  it('are the entry’s before the server’s, so that the user can narrow them', () => {
    expect(scopesToAsk({ scope: ' x  y' }, earlier([]), ['s'])).toEqual(['x', 'y']);
    expect(scopesToAsk({ scope: null }, NO_GRANT, ['s'])).toEqual(['s']);
  });

  it('lose nothing in a step up', () => {
    expect(scopesToAsk({ scope: 'x' }, earlier(['c']), ['s'])).toEqual(['x', 'a', 'b', 'c']);
  });

  it('include offline_access only where it is offered, and never alone', () => {
    expect(scopesToAsk({ scope: 'x' }, NO_GRANT, [], ['offline_access'])).toEqual(['x', 'offline_access']);
    expect(scopesToAsk({ scope: 'x' }, NO_GRANT, [], ['openid'])).toEqual(['x']);
    expect(scopesToAsk({ scope: null }, NO_GRANT, [], ['offline_access'])).toEqual([]);
  });
});

it.each([
  [{}, true],
  [{ client_secret_expires_at: 0 }, true],
  [{ client_secret_expires_at: 9 }, false],
  [{ scope: 'b' }, false],
  [{ grant_types: ['urn:ietf:params:oauth:grant-type:device_code'] }, false],
  [{ client_id: 'https://desk.example/client.json' }, false],
  [{ redirect_uris: ['http://127.0.0.1:2/callback'] }, false],
])('a registration with %j serves again: %s', (fields, serves) => {
  const redirect = 'http://127.0.0.1:1/callback';
  const use = { grantType: 'authorization_code', redirectUri: redirect };
  expect(stillServes({ client_id: 'desk', redirect_uris: [redirect], ...fields }, use, ['a'], 10_000)).toBe(
    serves,
  );
});
