import { join } from 'node:path';
import { z } from 'zod';
import { agentSchema } from '#shared/agents';
import { APP_IDS, type AppId } from '#shared/import';
import { HOME_FILES } from '#core/storage/formats';
import { StoredFile } from '#core/storage/stored-file';

/** An entry of an app, with the server of Talaria's config that it leads to. */
export type EntryRoute = [entry: string, server: string];

const recordSchema = z.object({
  app: z.enum(APP_IDS),
  path: z.string(),
  /** Each time that Connect changed the file, oldest first: the name of its pair of backups. */
  steps: z.array(z.string()),
  /** The file's mode before a token went into it. */
  mode: z.number().optional(),
  /** The outermost file or folder that Connect made. */
  created: z.string().optional(),
  /** Whether the app's agent is Connect's own, or one that the user had added. */
  ownsAgent: z.boolean(),
  /** The routes that Connect made. The user may have changed their entries since. */
  moved: z.array(z.tuple([z.string(), z.string()])),
  /** The servers that a move added to Talaria's config, each with a hash of its entry. */
  added: z.array(z.tuple([z.string(), z.string()])),
  /** Entries, each with a server that is the same as its own but for the scope. The app is not offered that one. */
  twins: z.array(z.tuple([z.string(), z.string()])).default([]),
  /** Entries whose local server the user chose to share with the whole machine. */
  shared: z.array(z.string()).default([]),
  /** Entries that are switched off because their server is, and that come back on with it. */
  off: z.array(z.string()).default([]),
  /** The app's agent as it was when the user removed it, so that a repair grants no more. */
  revoked: agentSchema.optional(),
  /** If Talaria ran Hermes's file until it was connected: the pair of backups of Talaria's own. */
  takenOver: z.string().optional(),
});

/** What it takes to undo the connection of one app. It holds no secret. */
export type ConnectionRecord = z.infer<typeof recordSchema>;

export const newRecord = (app: AppId, path: string): ConnectionRecord => ({
  app,
  path,
  ownsAgent: false,
  steps: [],
  moved: [],
  added: [],
  twins: [],
  shared: [],
  off: [],
});

/** The servers of the config that stand for the app's entries. */
export const serversOf = ({ moved, twins }: ConnectionRecord): string[] =>
  [...moved, ...twins].map(([, server]) => server);

export class ConnectionRecords {
  readonly path: string;
  private readonly file: StoredFile<{ connections: ConnectionRecord[] }>;

  constructor(home: string) {
    const schema = z.object({ connections: z.array(recordSchema) });
    this.path = join(home, 'connections.json');
    this.file = new StoredFile(this.path, HOME_FILES['connections.json'], schema);
  }

  all(): ConnectionRecord[] {
    return this.file.read()?.connections ?? [];
  }

  of(app: AppId): ConnectionRecord | undefined {
    return this.all().find((record) => record.app === app);
  }

  async set(app: AppId, record: ConnectionRecord | undefined): Promise<void> {
    const others = this.all().filter((other) => other.app !== app);
    await this.file.write({ connections: record ? [...others, record] : others });
  }
}
