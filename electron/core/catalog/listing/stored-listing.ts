import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { z } from 'zod';
import type { Offering } from '#shared/catalog';
import type { ServerConfig } from '#shared/config';
import { maskedForStorage } from '#core/secrets/stored-masking';
import { CATALOG_FILE } from '#core/storage/formats';
import { StoredFile } from '#core/storage/stored-file';
import { readPrompt, readResource, readTemplate, readTool, type Reader } from './definitions';
import type { PinRecord } from './pins';

/** What a server listed when it started for one project, or for one agent there, if that was not its usual list. */
export interface Variant {
  project: string | null;
  agent: string | null;
  offering: Offering;
}

/** What is remembered of a server between runs. Its tools are `pins.seen`. */
export interface StoredListing {
  /** Stands for the command or URL that listed this. */
  source: string;
  offering: Omit<Offering, 'tools'>;
  pins: PinRecord;
  variants: Variant[];
  /** Only a file of version 1 has this, until it is next written. */
  predatesHolds?: boolean;
  /** Version 1 kept no instructions. This stays until the server has next listed. */
  hasUnseenInstructions?: boolean;
}

// The file is read with the same care as a server's answer.
function definition<Definition>(read: Reader<Definition>): z.ZodType<Definition> {
  return z.unknown().transform((item, context) => {
    const reading = read(item);
    if ('definition' in reading) return reading.definition;
    context.addIssue(reading.flaw);
    return z.NEVER;
  });
}

const tools = z.array(definition(readTool));
const offering = z.object({
  capabilities: z.record(z.string(), z.unknown()),
  serverInfo: z.record(z.string(), z.unknown()).optional(),
  instructions: z.string().optional(),
  resources: z.array(definition(readResource)),
  templates: z.array(definition(readTemplate)),
  prompts: z.array(definition(readPrompt)),
});

const schema: z.ZodType<StoredListing> = z.object({
  source: z.string(),
  predatesHolds: z.boolean().optional(),
  hasUnseenInstructions: z.boolean().optional(),
  offering,
  pins: z.object({
    seen: tools.nullable(),
    held: z.array(z.object({ name: z.string(), approved: definition(readTool).nullable() })),
    allowed: z.array(z.string()),
    otherVersions: z.object({ approved: tools, allowed: tools }),
  }),
  variants: z.array(
    z.object({
      project: z.string().nullable(),
      agent: z.string().nullable(),
      offering: offering.extend({ tools }),
    }),
  ),
});

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);
}

function endpointOf(config: ServerConfig): unknown[] {
  if (config.transport === 'stdio') return [config.command, config.args, config.env, config.cwd];
  const { client_id, client_secret, scope, redirect_port, client_name } = config.oauth;
  const oauth = { client_id, client_secret, scope, redirect_port, client_name };
  const { url, headers, sse_fallback, ssl_verify, client_cert, client_key, auth } = config;
  return [url, headers, sse_fallback, ssl_verify, client_cert, client_key, auth, oauth];
}

/** The `source` of a listing. It is part of the stored format: another key here would discard every stored list. */
export function sourceOf(written: ServerConfig): string {
  const config = maskedForStorage(written);
  const { transport, protocol, sampling, elicitation } = config;
  return digest([transport, ...endpointOf(config), protocol, sampling.enabled, elicitation.enabled]);
}

/** One server's file under `catalogs/`. Two configs may use one name for different servers, so both name it. */
export class ListingFile {
  private readonly file: StoredFile<StoredListing>;
  private saved: StoredListing | undefined;
  private next: StoredListing | undefined;
  private isReadable = true;
  private readonly inTurn = pLimit(1);
  /** Resolves when everything given to `save` is on disk. */
  saving: Promise<void> = Promise.resolve();

  constructor(
    home: string,
    configPath: string,
    server: string,
    private readonly onError: (error: unknown) => void,
  ) {
    this.file = new StoredFile(
      join(home, 'catalogs', `${digest([configPath, server])}.json`),
      CATALOG_FILE,
      schema,
    );
  }

  /** `lost` when there is a file that cannot be used. */
  load(): StoredListing | 'lost' | undefined {
    const { path } = this.file;
    // Whoever set it aside may have ended before it stored anything new.
    if (!existsSync(path)) return existsSync(`${path}.damaged`) ? 'lost' : undefined;
    try {
      return (this.saved = this.file.read()) ?? 'lost';
    } catch (error) {
      // It may be a newer release's, which must find it as it was.
      this.isReadable = false;
      this.onError(error);
      return 'lost';
    }
  }

  save(listing: StoredListing): void {
    if (!this.isReadable) return;
    this.next = listing;
    this.saving = this.inTurn(() => this.writeNewest()).catch(this.onError);
  }

  private async writeNewest(): Promise<void> {
    const { next } = this;
    if (!next || isDeepStrictEqual(next, this.saved)) return;
    await this.file.write(next);
    this.saved = next;
  }
}
