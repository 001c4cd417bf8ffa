import type { LocalEndpoint } from '#shared/config';
import { FailureError } from '#shared/failure';
import type { AttemptStep, MalwareVerdict } from '#shared/server';
import { onAbort } from '#core/base/signal';
import type { LaunchPlan, ServerProcess, Start } from '#core/connections/launcher';
import type { MalwareCheck } from '#core/malware/check';
import { holdFailure, type CommandHolds } from '#core/malware/command-holds';
import { MalwareError, refuseMalware } from '#core/malware/refusal';
import { managedEntry } from '#core/packages/npx-line';
import { spawnerFor, type ConfineRequest, type ConfineServices } from './confine';
import { isGlobal, isProvidedIn, startFrom } from './direct-start';
import type { Copy } from './store/copies';
import { Npm } from './store/npm';
import type { StartOrder } from './store/orders';
import type { PackageStore } from './store/store';
import {
  fetchingNpm,
  hasForeignSettings,
  locateNpm,
  npmBeside,
  ownerMark,
  type NpmServices,
} from './users-npm';

export interface LaunchServices extends NpmServices, ConfineServices {
  malware: Pick<MalwareCheck, 'check' | 'checkTree'>;
  commandHolds: Pick<CommandHolds, 'holdOn' | 'approve'>;
  packages: PackageStore;
}

export interface LaunchRequest extends ConfineRequest {
  /** A trial leaves the server's version and data as they are. */
  isTrial: boolean;
  onStep: (step: AttemptStep) => void;
  onVerdict: (verdict: MalwareVerdict) => void;
  /** Aborts when the attempt is given up, or when the connection that it made is closed. */
  signal: AbortSignal;
}

/** What will be spawned, and the copy in the store that it comes from, if it does. */
interface Resolved {
  start: Start;
  copy: Copy | null;
}

async function check(
  { malware, commandHolds }: LaunchServices,
  endpoint: LocalEndpoint,
  { defined, onStep, onVerdict, signal }: LaunchRequest,
): Promise<void> {
  onStep('malware-check');
  const verdict = await malware.check(endpoint, signal);
  onVerdict(verdict);
  refuseMalware(verdict);
  const hold = await commandHolds.holdOn(defined);
  if (hold) throw new FailureError(holdFailure(hold));
}

/** `null` if the entry is not npx's, or if npx would run something other than the registry's package. */
async function fromStore(
  services: LaunchServices,
  endpoint: LocalEndpoint,
  request: LaunchRequest,
  ended: Promise<void>,
): Promise<Resolved | null> {
  const { server, isTrial, surroundings, onStep, onVerdict, signal } = request;
  const { launcher, malware, packages, userHome } = services;
  const managed = managedEntry(endpoint);
  // Why npx cannot be found is for the usual launch to say.
  const npx = managed && (await launcher.locate(managed.endpoint, surroundings).catch(() => null));
  const npmFile = npx && npmBeside(npx.file);
  if (!managed || !npx || !npmFile || hasForeignSettings(services, server, endpoint, npx)) return null;
  const { line } = managed;
  const trustsFolder = !surroundings.distrustsFolder;
  if (isProvidedIn(trustsFolder ? npx.cwd : userHome, userHome, line)) return null;

  const npm = await locateNpm(services, server, endpoint, npmFile, npx);
  const order: StartOrder = {
    server,
    isTrial,
    line,
    ended,
    signal,
    isConfined: endpoint.sandbox !== null,
    owner: ownerMark(server, endpoint, endpoint.sandbox !== null),
    npm: fetchingNpm(services, npm, line.name, npx.env),
    scripts(folder) {
      const own = { folder, root: folder, shipped: [], installing: true };
      return new Npm(spawnerFor(services, endpoint, request, own), npm, line.name);
    },
    check: async (tree, limited) => refuseMalware(await malware.checkTree(tree, limited, 'insist')),
    async admit({ tree }) {
      const verdict = await malware.checkTree(tree, signal, 'unless-silent');
      if (verdict.result === 'not-checked') onVerdict(verdict);
      refuseMalware(verdict);
    },
  };
  if (!packages.has(order)) {
    if (isGlobal(await packages.installer.settings(order), line)) return null;
    onStep('install');
  }
  const copy = await packages.obtain(order).catch((error: unknown) => {
    if (error instanceof MalwareError) onVerdict(error.verdict);
    throw error;
  });
  return { start: startFrom(copy, line, npx, trustsFolder), copy };
}

async function asWritten(
  { launcher }: LaunchServices,
  endpoint: LocalEndpoint,
  { surroundings, onStep }: LaunchRequest,
): Promise<Resolved> {
  onStep('launch');
  const located = await launcher.locate(endpoint, surroundings);
  return { start: surroundings.distrustsFolder ? await launcher.shield(located) : located, copy: null };
}

/** Everything between a local entry and its process, in order. Rejects with a `FailureError`. */
export async function planLaunch(
  services: LaunchServices,
  endpoint: LocalEndpoint,
  request: LaunchRequest,
): Promise<LaunchPlan & { version: string | null }> {
  const exits: Promise<unknown>[] = [];
  const ended = new Promise<void>((resolve) => onAbort(request.signal, resolve)).then(async () => {
    await Promise.allSettled(exits);
  });

  await check(services, endpoint, request);
  const { start, copy } =
    (await fromStore(services, endpoint, request, ended)) ?? (await asWritten(services, endpoint, request));

  const own = copy && { folder: copy.folder, root: copy.root, shipped: Object.keys(copy.shipped) };
  const spawn = spawnerFor(services, endpoint, request, own);

  function launch(): Promise<ServerProcess> {
    const spawned = spawn(start);
    exits.push(spawned.then(({ exited }) => exited).catch(() => undefined));
    return spawned;
  }
  return { transport: 'stdio', version: copy?.version ?? null, launch };
}
