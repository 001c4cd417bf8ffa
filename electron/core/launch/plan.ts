import type { LocalEndpoint, ServerConfig } from '#shared/config';
import { FailureError } from '#shared/failure';
import type { AttemptStep, MalwareVerdict } from '#shared/server';
import type { Launcher, LaunchPlan, Surroundings } from '#core/connections/launcher';
import type { MalwareCheck } from '#core/malware/check';
import { holdFailure, type CommandHolds } from '#core/malware/command-holds';
import { malwareFailure } from '#core/malware/refusal';
import type { NetworkGate } from '#core/sandbox/network-gate';

export interface LaunchServices {
  launcher: Launcher;
  malware: Pick<MalwareCheck, 'check'>;
  commandHolds: Pick<CommandHolds, 'holdOn' | 'approve'>;
}

export interface LaunchRequest {
  /** The server's id. */
  server: string;
  /** A trial leaves the server's version and data as they are. */
  isTrial: boolean;
  /** Before it was placed. One approval of a command serves every project. */
  defined: ServerConfig;
  surroundings: Surroundings;
  /** Says where it may connect, if it has a sandbox. */
  gate: NetworkGate;
  onStep: (step: AttemptStep) => void;
  onVerdict: (verdict: MalwareVerdict) => void;
  /** Aborts when the attempt is given up, or when the connection that it made is closed. */
  signal: AbortSignal;
}

/** Everything between a local entry and its process, in order. Rejects with a `FailureError`. */
export async function planLaunch(
  { launcher, malware, commandHolds }: LaunchServices,
  endpoint: LocalEndpoint,
  { defined, surroundings, onStep, onVerdict, signal }: LaunchRequest,
): Promise<LaunchPlan> {
  onStep('malware-check');
  const verdict = await malware.check(endpoint, signal);
  onVerdict(verdict);
  if (verdict.result === 'malware') throw new FailureError(malwareFailure(verdict.advisories));
  const hold = await commandHolds.holdOn(defined);
  if (hold) throw new FailureError(holdFailure(hold));

  onStep('launch');
  const located = await launcher.locate(endpoint, surroundings);
  const start = surroundings.distrustsFolder ? await launcher.shield(located) : located;
  return { transport: 'stdio', launch: () => launcher.spawn(start) };
}
