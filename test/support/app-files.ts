import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { APPS, pathsOf } from '#core/apps/apps';
import { createMachine } from './cli';
import { fixture } from './servers';

export const SECRET = 'n0tes-s3cret-value';

const { command, args } = fixture();
const [NODE, SERVER] = [command, args[0]].map((text) => JSON.stringify(text));
const NOTES = `"command": ${NODE}, "args": [${SERVER}], "env": { "NOTES_TOKEN": "${SECRET}" }`;
const pretty = (value: object, indent: number | string = 2) => JSON.stringify(value, null, indent);
const notes = { command, args: [args[0]], env: { NOTES_TOKEN: SECRET } };

/** Each app's config as people and apps really save it. All have a working server, `my-notes`, that is given a secret. */
export const APP_FILES = {
  hermes: `# Hermes
model:
  default: some-model   # the cheap one
  provider: openrouter

x-defaults: &defaults
  timeout: 45
  connect_timeout: 20

mcp_servers:
  # Everyday notes
  my-notes:
    <<: *defaults
    command: ${NODE}
    args: [${SERVER}]
    env:
      NOTES_TOKEN: \${NOTES_TOKEN}
    supports_parallel_tool_calls: yes
    tools:
      exclude: [crash]   # never

terminal:
  backend: local
`,
  'claude-desktop': `\ufeff${pretty({ globalShortcut: '', mcpServers: { 'my-notes': notes } }).replaceAll('\n', '\r\n')}`,
  'claude-code': pretty({
    numStartups: 41,
    projects: { '/home/me/site': { allowedTools: [], mcpServers: { db: { command: 'db-server' } } } },
    mcpServers: { 'my-notes': { type: 'stdio', ...notes } },
    userID: 'abc',
  }).replace('41', '9007199254740993123'),
  cursor: `{"mcpServers":{"my-notes":{${NOTES}},"here":{"command":"node","args":["./server.js"]}}}`,
  vscode: `{
\t// Shared with the team
\t"servers": {
\t\t"my-notes": {
\t\t\t"type": "stdio",
\t\t\t"command": ${NODE}, // not npx
\t\t\t"args": [
\t\t\t\t${SERVER}, /* pinned */
\t\t\t],
\t\t\t"env": { "NOTES_TOKEN": "${SECRET}" },
\t\t},
\t\t"asks": { "command": "asks", "env": { "KEY": "\${input:asks-key}" } } // prompts me
\t},
\t"inputs": [{ "id": "asks-key", "type": "promptString", "password": true }]
}
`,
  codex: `model = "some-model" # the default

[mcp_servers.my-notes]
# Everyday notes
command = ${NODE}
args = [
  ${SERVER}, # pinned
]
disabled_tools = ["crash"]

[mcp_servers.my-notes.env]
NOTES_TOKEN = "${SECRET}"

# Trusted folders
[projects."/home/me/site"]
trust_level = "trusted"
`,
  gemini: `${pretty({ ui: { theme: 'GitHub' }, mcpServers: { 'my-notes': { ...notes, trust: true, timeout: 30000 } } })}\n`,
  windsurf: pretty({ mcpServers: { 'my-notes': notes, old: { command: 'old', disabled: true } } }, 4),
  zed: `// Zed settings
{
  "ui_font_size": 16,
  "context_servers": {
    "from-extension": { "settings": { "a": 1 } },
    "my-notes": { ${NOTES} },
  },
  // "vim_mode": true,
}
`,
  cline: pretty({
    mcpServers: {
      'my-notes': { autoApprove: ['echo'], disabled: false, timeout: 60, type: 'stdio', ...notes },
    },
  }),
  opencode: `${pretty({ theme: 'system', mcp: { 'my-notes': { type: 'local', command: [command, args[0]], environment: notes.env } } })}\n`,
  goose: `GOOSE_PROVIDER: ollama
extensions:
  developer:
    bundled: true
    enabled: true
    name: developer
    type: builtin
  my-notes:
    args:
    - ${SERVER}
    cmd: ${NODE}
    description: null
    enabled: true # mine
    env_keys: []
    envs:
      NOTES_TOKEN: ${SECRET}
    name: my-notes
    timeout: 300
    type: stdio
GOOSE_MODE: auto
`,
};

export const appOf = (id: string) => APPS.find((app) => app.id === id);

/** An app's file in the user's home that `env` names. */
export function appFile(id: string, env) {
  const [path] = pathsOf(appOf(id), { env, userHome: env.HOME, platform: process.platform });
  const read = () => readFileSync(path, 'utf8');
  const parse = path.endsWith('.toml') ? parseToml : path.endsWith('.yaml') ? parseYaml : parseJson;
  return {
    path,
    read,
    write(text: string = APP_FILES[id]) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    },
    /** Read by the format's usual parser, not by Talaria's. */
    entries: () => parse(read().replace('\ufeff', ''))[appOf(id).serversKey],
  };
}

/** A machine with a user's home of its own, in which these apps have their files. */
export function machineWithApps(ids: string[], servers: object = { mail: fixture() }) {
  const machine = createMachine(servers);
  machine.env.HOME = machine.env.USERPROFILE = join(machine.folder, 'user');
  machine.env.APPDATA = join(machine.env.HOME, 'AppData/Roaming');
  mkdirSync(machine.env.HOME);
  const file = (id: string) => appFile(id, machine.env);
  for (const id of ids) file(id).write();
  if (ids.includes('hermes')) writeFileSync(join(machine.hermesHome, '.env'), `NOTES_TOKEN=${SECRET}\n`);
  return { ...machine, file };
}
