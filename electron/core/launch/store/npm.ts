import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { failure, FailureError } from '#shared/failure';
import { say } from '#shared/message';
import { onAbort } from '#core/base/signal';
import type { ServerProcess, Start } from '#core/connections/launcher';
import { missingPackage } from '#core/connections/stdio/exit-failure';

export type Spawn = (start: Start) => Promise<ServerProcess>;

/** What the user's npm is set to, as far as it decides what npx would do. */
export interface NpmSettings {
  cache: string;
  prefix: string;
  ignoresScripts: boolean;
}

export interface PublishedVersions {
  /** The version that each tag names, `latest` among them. */
  tags: Record<string, string>;
  versions: string[];
  /** When each version was published, where the registry says. */
  times: Record<string, string>;
}

const EVIDENCE_LINES = 20;

// The user's settings hold, except those that would put the package elsewhere or leave its tree unrecorded.
const HERE = ['--global=false', '--location=project', '--workspaces=false', '--dry-run=false'];
const RECORDED = ['--package-lock', '--lockfile-version=3', '--save', '--save-exact', '--bin-links'];
const QUIET = ['--no-audit', '--no-fund', '--no-update-notifier', '--no-color', '--loglevel=error'];
// Left alone, npm waits 70 seconds to say that a registry is down.
const PROMPT = ['--fetch-retry-mintimeout=250', '--fetch-retry-maxtimeout=1000'];

const oneOrMany = z.union([z.array(z.string()), z.string().transform((one) => [one])]);
const Packument = z.object({
  'dist-tags': z.record(z.string(), z.string()).catch({}),
  versions: oneOrMany,
  time: z.record(z.string(), z.string().catch('')).catch({}),
});

/** The user's own npm, run with their own settings. Each method rejects with a `FailureError`. */
export class Npm {
  constructor(
    private readonly spawn: Spawn,
    /** Its `cwd` is the user's home, where no project has a say. */
    readonly start: Omit<Start, 'args'>,
    private readonly subject: string,
  ) {}

  async settings(signal: AbortSignal): Promise<NpmSettings> {
    const printed = await this.run(['config', 'get', 'cache', 'prefix', 'ignore-scripts'], signal);
    const valueOf = (key: string): string => new RegExp(`^${key}=(.*)$`, 'm').exec(printed)?.[1] ?? '';
    return {
      cache: valueOf('cache'),
      prefix: valueOf('prefix'),
      ignoresScripts: valueOf('ignore-scripts') === 'true',
    };
  }

  async releases(name: string, signal: AbortSignal): Promise<PublishedVersions> {
    const fields = ['name', 'dist-tags', 'versions', 'time'];
    const printed = await this.run(
      ['view', '--json', '--prefer-online', ...PROMPT, '--', name, ...fields],
      signal,
    );
    const { 'dist-tags': tags, versions, time } = Packument.parse([JSON.parse(printed)].flat()[0]);
    return { tags, versions, times: time };
  }

  /** Writes the lock file of `spec` in `folder`, and unpacks nothing. */
  async resolve(spec: string, folder: string, signal: AbortSignal): Promise<void> {
    const flags = ['--package-lock-only', '--ignore-scripts', '--prefer-online'];
    await this.run(['install', ...flags, ...HERE, ...RECORDED, ...PROMPT, '--', spec], signal, folder);
  }

  /** Unpacks what the lock file lists, and runs none of it. */
  async unpack(folder: string, signal: AbortSignal): Promise<void> {
    const flags = ['--package-lock-only=false', '--ignore-scripts', '--prefer-offline'];
    await this.run(['install', ...flags, ...HERE, ...RECORDED, ...PROMPT], signal, folder);
  }

  /** `paths` are those of packages in `folder`, as its lock file has them. */
  async runInstallScripts(paths: string[], folder: string, signal: AbortSignal): Promise<void> {
    await this.run(['rebuild', ...HERE, '--', ...paths.map((path) => `./${path}`)], signal, folder);
  }

  private async run(words: string[], signal: AbortSignal, cwd = this.start.cwd): Promise<string> {
    signal.throwIfAborted();
    const child = await this.spawn({ ...this.start, args: [...QUIET, ...words], cwd });
    const stopListening = onAbort(signal, () => void child.stop());
    child.stdin.end();
    const [stdout, stderr, { code }] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      child.exited,
    ]);
    await child.stop();
    stopListening();
    signal.throwIfAborted();
    if (code === 0) return stdout;
    throw this.failureIn(stderr.split(/\r?\n/).filter((line) => line.trim() !== ''));
  }

  private failureIn(lines: string[]): FailureError {
    const evidence = lines.slice(0, EVIDENCE_LINES);
    const missing = missingPackage(lines);
    if (missing) return new FailureError(failure('package-not-found', { name: missing }, evidence));
    const code = /^npm (?:error|ERR!) code (\S+)/m.exec(lines.join('\n'))?.[1] ?? '';
    return installFailure(this.subject, code, evidence);
  }
}

/** `code` is the system's or npm's. Only a registry that cannot be reached is worth trying again unasked. */
export function installFailure(name: string, code: string, evidence: string[]): FailureError {
  if (/^(ECONN\w+|ENOTFOUND|EAI_AGAIN|E\w*TIME\w*OUT|E\w+UNREACH|ENOTCACHED|E429|E5\d\d)$/.test(code))
    return new FailureError(failure('registry-unreachable', { name }, evidence));
  const failed = failure('install-failed', { name }, evidence);
  const isFull = /^(ENOSPC|EDQUOT|EFBIG)$/.test(code);
  return new FailureError(isFull ? { ...failed, nextStep: say('failures:install-failed.diskFull') } : failed);
}
