import { randomBytes } from 'node:crypto';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Keychain } from './keychain';

/** What Windows allows in one entry. It is kept to everywhere, so that there is one format. */
const ENTRY_BYTES = 2560;

// `value/<account>` holds `v1:<the value>`, or `v1/<id>/<count>` for the entries `part/<id>/<n>/<account>`.
const VALUE = 'value/';
const WHOLE = 'v1:';
const SPLIT = /^v1\/(\w+)\/(\d{1,6})$/;
const PART = /^part\/\w+\/\d+\//;

/** Keeps values of any length in a store of short entries. Calls must not overlap. */
export class SplitKeychain implements Keychain {
  constructor(private readonly entries: Keychain) {}

  async get(account: string): Promise<string | undefined> {
    const head = await this.entries.get(VALUE + account);
    if (head === undefined) return undefined;
    if (head.startsWith(WHOLE)) return head.slice(WHOLE.length);
    if (!SPLIT.test(head)) throw new TalariaError('failed', say('keychain:unknownFormat', { account }));

    let value = '';
    for (const name of partNames(account, head)) {
      const part = await this.entries.get(name);
      if (part === undefined)
        throw new TalariaError('failed', say('keychain:incomplete', { account }), { about: 'stored-value' });
      value += part;
    }
    return value;
  }

  // The parts go under a new id and the head is written last, so a crash leaves the old value or the new.
  async set(account: string, value: string): Promise<void> {
    // The system would silently cut the value short there.
    if (value.includes('\0'))
      throw new TalariaError('invalid', say('keychain:notText', { account }), { about: 'keychain' });
    const previous = await this.entries.get(VALUE + account);
    const parts = Buffer.byteLength(WHOLE + value) > ENTRY_BYTES ? split(value) : [];
    const head = parts.length > 0 ? `v1/${randomBytes(6).toString('hex')}/${parts.length}` : WHOLE + value;
    for (const [at, name] of partNames(account, head).entries())
      await this.entries.set(name, parts[at] ?? '');
    await this.entries.set(VALUE + account, head);
    for (const name of partNames(account, previous ?? '')) await this.entries.delete(name);
  }

  async delete(account: string): Promise<void> {
    await this.entries.delete(VALUE + account);
    // Found by listing, so that the parts of an interrupted write go too.
    for (const name of await this.entries.list('part/')) {
      if (name.replace(PART, '') === account) await this.entries.delete(name);
    }
  }

  async list(prefix: string): Promise<string[]> {
    return (await this.entries.list(VALUE + prefix)).map((name) => name.slice(VALUE.length));
  }
}

function partNames(account: string, head: string): string[] {
  const [, id = '', count = 0] = SPLIT.exec(head) ?? [];
  return Array.from({ length: Number(count) }, (_, at) => `part/${id}/${at}/${account}`);
}

/** Cuts between characters, never inside one. */
function split(value: string): string[] {
  const parts: string[] = [];
  for (let rest = value; rest !== '';) {
    const { read } = new TextEncoder().encodeInto(rest, new Uint8Array(ENTRY_BYTES));
    parts.push(rest.slice(0, read));
    rest = rest.slice(read);
  }
  return parts;
}
