import { posix, win32 } from 'node:path';
import type { AppId } from '#shared/import';
import { LIMITS } from '#shared/limits';
import { GEMINI, HERMES, IN_MILLISECONDS, IN_SECONDS, UNKNOWN, type Dialect } from './import/dialects';
import { SHAPES, type EntryShape } from './import/entry-shapes';

export interface AppContext {
  env: Record<string, string | undefined>;
  userHome: string;
  platform: NodeJS.Platform;
}

interface Folders {
  env: AppContext['env'];
  userHome: string;
  /** The platform's folder for application data. */
  data: string;
  /** `~/.config`, which some apps use on every platform. */
  xdg: string;
  windows: boolean;
}

export interface App {
  id: AppId;
  name: string;
  /** Where its config may be. The app reads the last that exists; with none, the first is the one to make. */
  paths: (folders: Folders) => string[];
  /** Recognises its config when the user names the file. */
  file: RegExp;
  /** The key that holds its servers. */
  serversKey: string;
  dialect: Dialect;
  shape: EntryShape;
  /** Where its file may be larger than a config usually is. */
  mostBytes?: number;
  /** It works in no folder, so a server loses nothing by serving everyone. */
  hasNoProjects?: true;
  /** It fills in variables in a server's command line. Other apps pass `${NAME}` on as it is. */
  expandsVariables?: true;
  /** It is known to start a server in the entry's `cwd`. */
  appliesCwd?: true;
  /** It keeps variables that look like secrets from a server, unless the entry names them. */
  withholdsSecrets?: true;
}

export const APPS: readonly App[] = [
  {
    id: 'hermes',
    name: 'Hermes',
    paths: ({ env, userHome }) => [`${env.HERMES_HOME || `${userHome}/.hermes`}/config.yaml`],
    file: /[./]hermes\/(profiles\/[^/]+\/)?config\.yaml$/,
    serversKey: 'mcp_servers',
    dialect: HERMES,
    shape: SHAPES.plain,
    hasNoProjects: true,
  },
  {
    id: 'claude-desktop',
    name: 'Claude Desktop',
    paths: ({ env, userHome, data, windows }) => {
      const store = `${env.LOCALAPPDATA || `${userHome}/AppData/Local`}/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming`;
      return (windows ? [data, store] : [data]).map(
        (folder) => `${folder}/Claude/claude_desktop_config.json`,
      );
    },
    file: /claude_desktop_config\.json$/,
    serversKey: 'mcpServers',
    dialect: UNKNOWN,
    shape: SHAPES.stdioOnly,
    hasNoProjects: true,
  },
  {
    id: 'claude-code',
    name: 'Claude Code',
    paths: ({ env, userHome }) => [`${env.CLAUDE_CONFIG_DIR || userHome}/.claude.json`],
    file: /\/\.(claude|mcp)\.json$/,
    serversKey: 'mcpServers',
    dialect: IN_MILLISECONDS,
    shape: SHAPES.typed,
    expandsVariables: true,
    // It keeps its history in the same file.
    mostBytes: 10 * LIMITS.configBytes,
  },
  {
    id: 'cursor',
    name: 'Cursor',
    paths: ({ userHome }) => [`${userHome}/.cursor/mcp.json`],
    file: /\.cursor\/mcp\.json$/,
    serversKey: 'mcpServers',
    dialect: UNKNOWN,
    shape: SHAPES.plain,
    expandsVariables: true,
  },
  {
    id: 'vscode',
    name: 'VS Code',
    paths: ({ data }) => [`${data}/Code/User/mcp.json`],
    file: /(\/User|\.vscode)\/mcp\.json$/,
    serversKey: 'servers',
    dialect: UNKNOWN,
    shape: SHAPES.typed,
    expandsVariables: true,
    appliesCwd: true,
  },
  {
    id: 'codex',
    name: 'Codex',
    paths: ({ env, userHome }) => [`${env.CODEX_HOME || `${userHome}/.codex`}/config.toml`],
    file: /\.codex\/config\.toml$/,
    serversKey: 'mcp_servers',
    dialect: IN_SECONDS,
    shape: SHAPES.codex,
    appliesCwd: true,
  },
  {
    id: 'gemini',
    name: 'Gemini CLI',
    paths: ({ env, userHome }) => [`${env.GEMINI_CLI_HOME || userHome}/.gemini/settings.json`],
    file: /gemini([/_.-]settings|-extension)\.json$/,
    serversKey: 'mcpServers',
    dialect: GEMINI,
    shape: SHAPES.gemini,
    expandsVariables: true,
    appliesCwd: true,
    withholdsSecrets: true,
  },
  {
    id: 'windsurf',
    name: 'Devin Desktop (Windsurf)',
    paths: ({ userHome, data, xdg, windows }) => [
      `${userHome}/.codeium/windsurf/mcp_config.json`,
      `${windows ? data : xdg}/devin/mcp_config.json`,
    ],
    file: /(windsurf|devin)\/mcp_config\.json$/,
    serversKey: 'mcpServers',
    dialect: UNKNOWN,
    shape: SHAPES.windsurf,
    expandsVariables: true,
  },
  {
    id: 'zed',
    name: 'Zed',
    paths: ({ data, xdg, windows }) => [windows ? `${data}/Zed/settings.json` : `${xdg}/zed/settings.json`],
    file: /[/.]zed\/settings\.json$/i,
    serversKey: 'context_servers',
    dialect: UNKNOWN,
    shape: SHAPES.plain,
  },
  {
    id: 'cline',
    name: 'Cline',
    paths: ({ env, userHome, data }) => {
      if (env.CLINE_MCP_SETTINGS_PATH) return [env.CLINE_MCP_SETTINGS_PATH];
      const own = env.CLINE_DATA_DIR || `${env.CLINE_DIR || `${userHome}/.cline`}/data`;
      return [`${data}/Code/User/globalStorage/saoudrizwan.claude-dev`, own].map(
        (folder) => `${folder}/settings/cline_mcp_settings.json`,
      );
    },
    file: /cline_mcp_settings\.json$/,
    serversKey: 'mcpServers',
    dialect: IN_SECONDS,
    shape: SHAPES.cline,
    expandsVariables: true,
  },
  {
    id: 'opencode',
    name: 'OpenCode',
    paths: ({ xdg }) => [`${xdg}/opencode/opencode.json`, `${xdg}/opencode/opencode.jsonc`],
    file: /opencode\.jsonc?$/,
    serversKey: 'mcp',
    dialect: IN_MILLISECONDS,
    shape: SHAPES.opencode,
    expandsVariables: true,
  },
  {
    id: 'goose',
    name: 'Goose',
    paths: ({ env, data, xdg, windows }) => {
      if (env.GOOSE_PATH_ROOT) return [`${env.GOOSE_PATH_ROOT}/config/config.yaml`];
      return [windows ? `${data}/Block/goose/config/config.yaml` : `${xdg}/goose/config.yaml`];
    },
    file: /goose\/(config\/)?config\.yaml$/,
    serversKey: 'extensions',
    dialect: IN_SECONDS,
    shape: SHAPES.goose,
  },
];

export function pathsOf(app: App, { env, userHome, platform }: AppContext): string[] {
  const windows = platform === 'win32';
  const xdg = env.XDG_CONFIG_HOME || `${userHome}/.config`;
  const unix = platform === 'darwin' ? `${userHome}/Library/Application Support` : xdg;
  const data = windows ? env.APPDATA || `${userHome}/AppData/Roaming` : unix;
  return app
    .paths({ env, userHome, data, xdg, windows })
    .map((path) => (windows ? win32 : posix).normalize(path));
}

export function appOfFile(path: string): App | undefined {
  return APPS.find(({ file }) => file.test(path.replaceAll('\\', '/')));
}
