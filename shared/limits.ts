const KB = 1024;
const MB = 1024 * KB;

/** Past any of these, Talaria refuses at once and names the limit. */
export const LIMITS = {
  configBytes: 5 * MB,
  servers: 1000,
  toolsPerServer: 10_000,
  pagesPerList: 1000,
  messageBytes: 64 * MB,
  waitingCalls: 1000,
  stderrBytes: MB,
  stderrLineBytes: 16 * KB,
} as const;
