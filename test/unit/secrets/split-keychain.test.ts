import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SplitKeychain } from '#core/secrets/split-keychain';

/** A store with Windows' limit, which fails from the write numbered `crashAt` on. */
function setUp() {
  const store = { entries: new Map(), crashAt: Infinity };
  const write = async (change) => {
    if (store.crashAt-- <= 0) throw new Error('crash');
    change();
  };
  const keychain = new SplitKeychain({
    get: async (name) => store.entries.get(name),
    async set(name, value) {
      const bytes = Buffer.from(value);
      if (bytes.length > 2560) throw new Error('too long');
      await write(() => store.entries.set(name, bytes.toString()));
    },
    delete: (name) => write(() => store.entries.delete(name)),
    list: async (prefix) => [...store.entries.keys()].filter((name) => name.startsWith(prefix)),
  });
  return { store, keychain };
}

const values = fc
  .tuple(
    fc.constantFrom('a', 'é', '文', 'x😀', 'v1/a/1'),
    fc.oneof(fc.nat(3000), fc.integer({ min: 2555, max: 2562 })),
  )
  .map(([unit, times]) => unit.repeat(times));

test('a crash at any write leaves the old value or the new, and deleting leaves nothing', async () => {
  const property = fc.asyncProperty(values, values, fc.nat(12), async (old, next, crashAt) => {
    const { store, keychain } = setUp();
    await keychain.set('a/b', old);
    store.crashAt = crashAt;
    const possible = await keychain.set('a/b', next).then(
      () => [next],
      () => [old, next],
    );
    store.crashAt = Infinity;
    expect(possible).toContain(await keychain.get('a/b'));
    expect(await keychain.list('')).toEqual(['a/b']);
    await keychain.delete('a/b');
    expect(store.entries.size).toBe(0);
  });
  await fc.assert(property, { seed: 2560, numRuns: 300 });
});

test('replacing or deleting a value takes its own parts and no others', async () => {
  const { store, keychain } = setUp();
  await keychain.set('a/b', 'x'.repeat(3000));
  await keychain.set('b', 'y'.repeat(3000));
  await keychain.set('b', 'short');
  expect(store.entries.size).toBe(4);
  await keychain.delete('b');
  expect(await keychain.get('a/b')).toBe('x'.repeat(3000));
});

test('what cannot be read or stored whole is an error that says why', async () => {
  const { store, keychain } = setUp();
  store.entries.set('value/newer', 'v2:value').set('value/damaged', 'v1/abc/2');
  await expect(keychain.get('newer')).rejects.toThrow('Update Talaria');
  await expect(keychain.get('damaged')).rejects.toThrow('is missing');
  await expect(keychain.set('binary', 'a\0b')).rejects.toThrow('NUL');
});
