import { existsSync } from 'node:fs';
import { readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { parseServerId } from '#shared/server-id';
import { sleep, type Cancel, type Clock } from '#core/base/clock';
import { unlessMissing } from '#core/storage/file-errors';
import { withLock } from '#core/storage/lock';
import { PRIVATE_FILE, writeAtomically } from '#core/storage/write';
import { damaged, FORMAT_VERSION, inStore, refuseNewerFormat } from './store-failures';
import {
  clientSchema,
  fingerprint,
  isEmpty,
  NO_GRANT,
  notesSchema,
  parseJson,
  revocableSchema,
  revocablesOf,
  type Revocable,
  tokensSchema,
  type StoredGrant,
  type TokenStore,
} from './stored-grant';

const POLL_MS = 1000;

const bindingSchema = z.object({
  url: z.string(),
  clientId: z.string().nullable(),
  notes: notesSchema,
  replaced: z.array(revocableSchema).default([]),
});

/** The name that Hermes gives a server's files. A project's own server, which Hermes does not know, adds a hash of its folder. */
function stemOf(server: string): string {
  const { name, project } = parseServerId(server);
  if (project !== null) return `${stemOf(name)}@${fingerprint(project)}`;
  const safe = server.replace(/[^\p{L}\p{N}_-]/gu, '_').replace(/^_+|_+$/g, '');
  return Array.from(safe).slice(0, 128).join('') || 'default';
}

async function readJson(path: string): Promise<unknown> {
  const bytes = await unlessMissing(readFile(path));
  return bytes && parseJson(new TextDecoder().decode(bytes));
}

async function put(path: string, value: object | null): Promise<void> {
  if (value === null) await rm(path, { force: true });
  else if (!isDeepStrictEqual(await readJson(path), value))
    await writeAtomically(path, `${JSON.stringify(value, null, 2)}\n`, { mode: PRIVATE_FILE });
}

function pathsOf(folder: string, server: string): Record<'tokens' | 'client' | 'binding', string> {
  const stem = join(folder, stemOf(server));
  return { tokens: `${stem}.json`, client: `${stem}.client.json`, binding: `${stem}.talaria.json` };
}

/** Deletes the files that Talaria kept for `server`, unless one of `others` shares them. Returns whether it did. */
export async function deleteTokenFiles(folder: string, server: string, others: string[]): Promise<boolean> {
  const paths = pathsOf(folder, server);
  if (!existsSync(paths.binding) || others.map(stemOf).includes(stemOf(server))) return false;
  for (const path of Object.values(paths)) await inStore(put(path, null));
  return true;
}

/**
 * Hermes's two files for a server, and a third that binds them to a URL.
 * The binding cannot go into Hermes's, because Hermes drops the fields it does not know.
 */
export class FileStore implements TokenStore {
  readonly kind = 'file';
  private readonly paths: ReturnType<typeof pathsOf>;
  private readonly url: string;
  /** The token file as it was when last read here. */
  private seen: string | undefined;

  constructor(
    private readonly clock: Clock,
    folder: string,
    private readonly server: string,
    url: string,
  ) {
    this.paths = pathsOf(folder, server);
    this.url = fingerprint(url);
  }

  get hasTokens(): boolean {
    return existsSync(this.paths.tokens);
  }

  read(): Promise<StoredGrant> {
    return inStore(this.readFiles());
  }

  write(grant: StoredGrant): Promise<void> {
    return inStore(this.writeFiles(grant));
  }

  locked<Result>(work: () => Promise<Result>): Promise<Result> {
    return inStore(withLock(this.paths.tokens, this.clock, work));
  }

  watch(onChange: () => void): Cancel {
    const watching = new AbortController();
    void this.poll(onChange, watching.signal);
    return () => watching.abort();
  }

  // Not `watchFile`, which misses a file that is written here and deleted elsewhere between two looks.
  private async poll(onChange: () => void, signal: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(this.clock, POLL_MS, signal);
      const stamp = await this.stamp();
      if (signal.aborted) return;
      if (stamp !== this.seen) onChange();
    }
  }

  private stamp(): Promise<string> {
    return stat(this.paths.tokens).then(
      ({ ino, size, ctimeMs }) => [ino, size, ctimeMs].join(),
      () => 'none',
    );
  }

  private async readFiles(): Promise<StoredGrant> {
    this.seen = await this.stamp();
    const tokens = await this.readAs(tokensSchema, this.paths.tokens);
    const client = await this.readAs(clientSchema, this.paths.client);
    const binding = await this.readAs(bindingSchema, this.paths.binding);
    if (binding && binding.url !== this.url) return NO_GRANT;
    const grant = { ...NO_GRANT, tokens, client, replaced: binding?.replaced ?? [] };
    // With another registration, Hermes has signed in anew, and the notes are about an older grant.
    if (binding?.clientId === (client?.client_id ?? null)) return { ...grant, notes: binding.notes };
    if (tokens && !binding) await this.bind(grant);
    return grant;
  }

  private async writeFiles(grant: StoredGrant): Promise<void> {
    const binding = bindingSchema.safeParse(await readJson(this.paths.binding)).data;
    const isForOtherUrl = binding !== undefined && binding.url !== this.url;
    if (isEmpty(grant) && isForOtherUrl) return;
    const replaced = [...grant.replaced, ...(isForOtherUrl ? await this.leftAt(binding) : [])];
    // Old tokens go first, so that a crash never leaves them unbound or bound to the new URL.
    if (!grant.tokens || isForOtherUrl) await put(this.paths.tokens, null);
    await put(this.paths.client, grant.client);
    await (isEmpty(grant) ? put(this.paths.binding, null) : this.bind({ ...grant, replaced }));
    await put(this.paths.tokens, grant.tokens);
    // Another writer may have come in between, so the next look reads the file.
    this.seen = undefined;
  }

  /** The grants of the entry's earlier URL, whose files are about to be replaced. Only their own provider may see them. */
  private async leftAt({ notes, replaced, clientId }: z.infer<typeof bindingSchema>): Promise<Revocable[]> {
    const tokens = tokensSchema.safeParse(await readJson(this.paths.tokens)).data ?? null;
    const client = clientSchema.safeParse(await readJson(this.paths.client)).data ?? null;
    const grants =
      clientId === (client?.client_id ?? null) ? revocablesOf({ tokens, client, notes, replaced }) : replaced;
    return grants.filter(({ issuer }) => issuer !== null);
  }

  private bind({ client, notes, replaced }: StoredGrant): Promise<void> {
    const clientId = client?.client_id ?? null;
    return put(this.paths.binding, { version: FORMAT_VERSION, url: this.url, clientId, notes, replaced });
  }

  private async readAs<Value>(schema: z.ZodType<Value>, path: string): Promise<Value | null> {
    const value = await readJson(path);
    if (value === null) return null;
    if (path === this.paths.binding) refuseNewerFormat(value, path);
    const { data } = schema.safeParse(value);
    if (data === undefined) throw damaged(this.server, path);
    return data;
  }
}
