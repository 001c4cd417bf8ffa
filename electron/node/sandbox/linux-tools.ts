import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getApplySeccompBinaryPath } from '@anthropic-ai/sandbox-runtime/dist/sandbox/generate-seccomp-filter.js';
import { wrapCommandWithSandboxLinux } from '@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js';
import { failure, FailureError } from '#shared/failure';
import { hostProgram, type Machine } from './paths';
import { wordsOf } from './system';

const PROBE_MS = 20_000;
const UBUNTU_LIMIT = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
const ALL_FILES = ['--bind', '/', '/'];
/** Root may write these with no capability, and one names a program for the kernel to run. */
const KERNEL_SETTINGS = ['sys', 'sysrq-trigger', 'irq', 'bus', 'fs', 'acpi', 'scsi'].map(
  (name) => `/proc/${name}`,
);

export interface Tools {
  bwrap: string;
  socat: string;
  bash: string;
  /** The library's program that forbids Unix sockets and hides the sandbox's other processes. */
  seccomp: string;
  /** The library's arguments for bubblewrap: namespaces, capabilities, `/dev` and `/proc`. */
  isolation: string[];
}

function find(program: string, debianPackage: string, machine: Machine): string {
  const found = hostProgram(program, machine);
  if (found !== null) return found;
  throw new FailureError(failure('sandbox-tool-missing', { program, package: debianPackage }));
}

/** The build puts it beside this file, and a desktop package outside its archive. */
function findSeccomp(): string {
  const folder = import.meta.dirname.replace(/\.asar(?=\/)/, '.asar.unpacked');
  const found = getApplySeccompBinaryPath(join(folder, 'vendor/seccomp', process.arch, 'apply-seccomp'));
  // The library would go on without it, and leave every socket that a server can see open to it.
  if (!found) throw new FailureError(failure('sandbox-unsupported', { system: `Linux (${process.arch})` }));
  return found;
}

async function isolationOf(bash: string, seccomp: string): Promise<string[]> {
  const line = await wrapCommandWithSandboxLinux({
    command: 'true',
    needsNetworkRestriction: true,
    binShell: bash,
    seccompConfig: { applyPath: seccomp },
  });
  const words = wordsOf(line);
  const flags = words.slice(1, words.indexOf('--'));
  const mount = flags.splice(flags.indexOf('--bind'), ALL_FILES.length);
  if (mount.join() !== ALL_FILES.join()) throw new Error(`Unexpected arguments for bwrap: ${line}`);
  const covers = process.geteuid?.() === 0 ? KERNEL_SETTINGS : [];
  return [...flags, '--unshare-ipc', ...covers.flatMap((path) => ['--ro-bind-try', path, path])];
}

/** Only a try shows whether the kernel, AppArmor and a container around Talaria allow it. */
function complaintOf({ bwrap, bash, seccomp, isolation }: Tools): Promise<string | null> {
  const args = ['--ro-bind', '/', '/', ...isolation, '--', seccomp, bash, '--norc', '-c', ''];
  return new Promise((resolve) => {
    execFile(bwrap, args, { env: {}, cwd: '/', timeout: PROBE_MS }, (error, _stdout, stderr) =>
      resolve(error && (stderr.trim() || `bwrap: ${error.signal ?? error.code}`)),
    );
  });
}

/** Rejects with a `FailureError` that gives the cause and the fix. */
export async function findTools(machine: Machine, limit = UBUNTU_LIMIT): Promise<Tools> {
  const [bwrap, socat] = [find('bwrap', 'bubblewrap', machine), find('socat', 'socat', machine)];
  const [bash, seccomp] = [find('bash', 'bash', machine), findSeccomp()];
  const tools = { bwrap, socat, bash, seccomp, isolation: await isolationOf(bash, seccomp) };
  const reason = await complaintOf(tools);
  if (reason === null) return tools;
  const isLimited = (await readFile(limit, 'utf8').catch(() => '')).trim() === '1';
  throw new FailureError(
    isLimited
      ? failure('sandbox-restricted', { program: bwrap }, [reason])
      : failure('sandbox-failed', { reason }),
  );
}
