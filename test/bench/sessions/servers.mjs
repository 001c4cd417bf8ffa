// Twelve published servers that start with no key and no network, each with a call that needs neither, and a part of
// the server's own answer to it. Five can only refuse, which starts them just the same.
const NOWHERE = '127.0.0.1:2';
const reference = (name, version = '2026.8.31') => `@modelcontextprotocol/server-${name}@${version}`;

export const SERVERS = {
  filesystem: { spec: reference('filesystem'), call: ['list_allowed_directories'], answer: /Allowed/ },
  playwright: {
    spec: '@playwright/mcp@0.0.88',
    args: ['--executable-path', '/no/browser'],
    call: ['browser_close'],
    answer: /no\/browser/,
  },
  memory: { spec: reference('memory'), call: ['read_graph'], answer: /entities/ },
  thinking: {
    spec: reference('sequential-thinking'),
    call: [
      'sequentialthinking',
      { thought: 'Go', thoughtNumber: 1, totalThoughts: 1, nextThoughtNeeded: false },
    ],
    answer: /thoughtHistoryLength/,
  },
  github: { spec: reference('github', '2025.4.8'), call: ['get_issue'], answer: /Invalid input/ },
  eslint: { spec: '@eslint/mcp@0.3.13', call: ['lint-files', { filePaths: ['index.js'] }], answer: /ESLint/ },
  everything: { spec: reference('everything'), call: ['echo', { message: 'Go' }], answer: /Echo: Go/ },
  postgres: {
    spec: reference('postgres', '0.6.2'),
    args: [`postgresql://${NOWHERE}/shop`],
    call: ['query', { sql: 'select 1' }],
    answer: /ECONNREFUSED/,
  },
  kubernetes: { spec: 'mcp-server-kubernetes@4.1.7', call: ['ping'], answer: /"content"/ },
  notion: {
    spec: '@notionhq/notion-mcp-server@2.5.2',
    env: { BASE_URL: `http://${NOWHERE}` },
    call: ['API-get-self'],
    answer: /ECONNREFUSED/,
  },
  circleci: {
    spec: '@circleci/mcp-server-circleci@0.20.0',
    env: { DISABLE_TELEMETRY: 'true', CIRCLECI_BASE_URL: `http://${NOWHERE}` },
    call: ['list_followed_projects', { params: {} }],
    answer: /CIRCLECI_TOKEN/,
  },
  automation: {
    spec: '@executeautomation/playwright-mcp-server@1.0.12',
    call: ['playwright_close'],
    answer: /No browser instance/,
  },
};
