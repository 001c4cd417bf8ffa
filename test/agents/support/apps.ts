// Each real agent, by the name that `talaria connect` takes: its program, its settings with the user's servers in
// them, and how it runs one prompt against the model at `url` without asking anything.
import { stringify } from 'smol-toml';

const PROMPT = 'Do the work.';
const KEY = 'not-a-key';
const PLATFORM = `linux-${process.arch}`;

const asJson = (value) => `${JSON.stringify(value, null, 2)}\n`;
const each = (servers, entryOf) =>
  Object.fromEntries(Object.entries(servers).map(([name, server]) => [name, entryOf(server)]));

export const APPS = {
  'claude-code': {
    program: `@anthropic-ai/claude-code-${PLATFORM}/claude`,
    offersRoots: true,
    files: (servers) => ({
      '.claude.json': asJson({ mcpServers: each(servers, (server) => ({ type: 'stdio', ...server })) }),
    }),
    launch: (url, serverNames) => ({
      args: ['-p', PROMPT, '--allowedTools', ...serverNames.map((name) => `mcp__${name}`)],
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        ENABLE_TOOL_SEARCH: 'false',
        MCP_CONNECTION_NONBLOCKING: 'false',
        MCP_TIMEOUT: '120000',
        MCP_CONNECT_TIMEOUT_MS: '120000',
      },
    }),
  },

  codex: {
    program: '.bin/codex',
    offersRoots: false,
    files: (servers) => ({
      '.codex/config.toml': `${stringify({
        model: 'scripted',
        model_provider: 'scripted',
        check_for_update_on_startup: false,
        analytics: { enabled: false },
        features: { plugins: false },
        mcp_servers: each(servers, (server) => ({
          ...server,
          required: true,
          startup_timeout_sec: 120,
          default_tools_approval_mode: 'approve',
        })),
      })}\n`,
    }),
    launch: (url) => ({
      args: [
        'exec',
        ...['-c', `model_providers.scripted={name="scripted",base_url="${url}/v1",wire_api="responses"}`],
        PROMPT,
      ],
    }),
  },

  gemini: {
    program: '.bin/gemini',
    offersRoots: true,
    files: (servers) => ({
      '.gemini/settings.json': asJson({
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
        mcpServers: servers,
      }),
    }),
    launch: (url) => ({
      args: ['--yolo', '-m', 'gemini-2.5-pro', '-p', PROMPT],
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY },
    }),
  },

  opencode: {
    program: `opencode-${PLATFORM}/bin/opencode`,
    offersRoots: true,
    files: (servers) => ({
      '.config/opencode/opencode.json': asJson({
        autoupdate: false,
        model: 'scripted/scripted',
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: '{env:MODEL_URL}/v1', apiKey: KEY },
            models: { scripted: {} },
          },
        },
        mcp: each(servers, ({ command, args }) => ({
          type: 'local',
          command: [command, ...args],
          timeout: 120_000,
        })),
      }),
    }),
    launch: (url) => ({
      args: ['run', PROMPT],
      env: { MODEL_URL: url, OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_DISABLE_DEFAULT_PLUGINS: '1' },
    }),
  },
};
