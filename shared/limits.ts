const KB = 1024;
const MB = 1024 * KB;

/** Past any of these, Talaria refuses at once and names the limit. */
export const LIMITS = {
  configBytes: 5 * MB,
  servers: 1000,
  /** Running instances of project and session servers. */
  instances: 200,
  toolsPerServer: 10_000,
  toolListBytes: 32 * MB,
  /** For each list of resources, templates or prompts. */
  itemsPerList: 50_000,
  listBytes: 8 * MB,
  pagesPerList: 1000,
  messageBytes: 64 * MB,
  linesPerEvent: 500_000,
  waitingCalls: 1000,
  /** Of a server's own requests that wait for an answer. */
  waitingRequestBytes: 32 * MB,
  stderrBytes: MB,
  stderrLineBytes: 16 * KB,
} as const;
