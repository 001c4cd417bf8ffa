import { z } from 'zod';
import { TOKEN_STORES } from './auth';
import { LANGUAGE_CHOICES } from './language';
import { COST_COLUMNS } from './usage';

export const settingsSchema = z.object({
  configPath: z.string().min(1).nullable(),
  /** The config of the Hermes profile that this home goes by, if that is not the one in `~/.hermes`. */
  hermesConfig: z.string().min(1).nullable(),
  port: z.int().min(0).max(65_535),
  /** Both are judged as they are used, so that one bad entry costs no other setting. */
  listen: z.array(z.string()),
  allowHosts: z.array(z.string()),
  /** The MCP registry to search, if not the official one. It too is judged as it is used. */
  registryUrl: z.string().min(1).nullable(),
  tokenStore: z.enum(TOKEN_STORES),
  /** Whether history keeps each call's arguments and result. */
  keepPayloads: z.boolean(),
  startAtLogin: z.boolean(),
  checkForUpdates: z.boolean(),
  theme: z.enum(['system', 'light', 'dark']),
  language: z.enum(LANGUAGE_CHOICES),
  serverSort: z.object({ column: z.enum(COST_COLUMNS), descending: z.boolean() }).nullable(),
});

export type Settings = z.infer<typeof settingsSchema>;

export const DEFAULT_SETTINGS: Settings = {
  configPath: null,
  hermesConfig: null,
  port: 7411,
  listen: [],
  allowHosts: [],
  registryUrl: null,
  keepPayloads: false,
  tokenStore: 'keychain',
  startAtLogin: false,
  checkForUpdates: true,
  theme: 'system',
  language: 'system',
  serverSort: null,
};
