import { basename } from 'node:path';
import { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js';
import { failure, FailureError } from '#shared/failure';
import { say } from '#shared/message';
import { isAddress, isLoopback, parseHostRule } from '#shared/sandbox';
import { environmentIn } from './environment';
import { Leftovers } from './leftovers';
import { findTools } from './linux-tools';
import { mountsOf, systemFolders } from './mounts';
import { isInAny, resolvePath, type Machine } from './paths';
import { openProxy, proxySocketIn } from './proxy';
import type { Confine } from './system';
import { watchMounts } from './watch';

/** Where the sandbox's own parts are, as seen from inside. */
const SECCOMP = '/run/sandbox/apply-seccomp';
const PRELOAD = '/run/sandbox/node-preload.cjs';
const PROXY = '/run/sandbox/proxy.sock';
const FIRST_PROXY_PORT = 23_128;
/** Bubblewrap takes 9,000 arguments, and slows down long before. */
const MOST_KEPT = 1000;

/** Starts a relay and waits until it listens, since a quick server would otherwise find the port closed. */
const relayFunction = (socat: string): string => `relay() {
  local line
  while read -r line; do [[ $line == *' listening on '* ]] && return; done \\
    < <(trap '' PIPE; exec ${quote([socat])} -d -d -t 60 "$1,fork,reuseaddr,nodelay,backlog=128" "$2" 2>&1 >&- </dev/null)
  return 1
}`;

/** The sandbox has a loopback of its own. Each local port that a rule names is led from there to the proxy. */
function relaysOf(network: string[]): { proxyPort: number; relays: string[] } {
  const local = network.flatMap((text) => parseHostRule(text) ?? []).filter(({ host }) => isLoopback(host));
  let proxyPort = FIRST_PROXY_PORT;
  while (local.some(({ port }) => port === proxyPort)) proxyPort++;
  const relay = (from: string, to: string): string => quote(['relay', from, to]);
  const named = local.map(({ host, port }) => {
    const address = isAddress(host) ? host : '127.0.0.1';
    const listen = `TCP${address.startsWith('[') ? 6 : 4}-LISTEN:${port},bind=${address}`;
    return relay(listen, `PROXY:127.0.0.1:${host}:${port},proxyport=${proxyPort},nodelay`);
  });
  const proxy = relay(`TCP4-LISTEN:${proxyPort},bind=127.0.0.1`, `UNIX-CONNECT:${PROXY}`);
  return { proxyPort, relays: [`${proxy} || { echo 'socat could not listen' >&2; exit 1; }`, ...named] };
}

/** Confines with bubblewrap. Rejects with a `FailureError` where that cannot run. */
export async function onLinux(machine: Machine): Promise<Confine> {
  const { bwrap, socat, bash, seccomp, isolation } = await findTools(machine);
  const leftovers = new Leftovers();

  return async (plan) => {
    const { start, confinement, released } = plan;
    if (plan.kept.length > MOST_KEPT) {
      const reason = say('failures:sandbox-path.tooMany', { limit: MOST_KEPT });
      throw new FailureError(failure('sandbox-path', { path: confinement.rules.write.join(', '), reason }));
    }
    const held: string[] = [];
    const socket = proxySocketIn(machine);
    const proxy = await openProxy({ path: socket }, confinement, machine.env);
    released.addEventListener('abort', () => {
      proxy.close();
      leftovers.release(held);
    });
    leftovers.hold(socket, held);
    const kept = leftovers.reserve(
      plan,
      plan.write.map(({ real }) => real),
      held,
    );

    const system = systemFolders();
    const systemPaths = system.map(({ real }) => real);
    const masked = plan.hidden.filter((path) => isInAny(path, systemPaths));
    const changing = kept.filter((path) => !isInAny(path, [machine.home]));
    // Nothing can be mounted on a link, so replacing one is only noticed.
    watchMounts([...changing, ...masked, ...plan.links], plan.onOutdated, released);

    const cwd = resolvePath(start.cwd);
    const read = [...system, ...plan.read, resolvePath(socat), resolvePath(bash)];
    const mounts = mountsOf(
      { read, write: plan.write, hidden: [...plan.hidden, machine.userHome], kept, cwd },
      [
        ...['--ro-bind', seccomp, SECCOMP],
        ...['--ro-bind', plan.preload, PRELOAD],
        ...['--ro-bind', socket, PROXY],
      ],
    );
    const { proxyPort, relays } = relaysOf(confinement.rules.network);
    const inside = { home: plan.ownHome, temporary: '/tmp', proxyPort, preload: PRELOAD };
    const { env, late } = environmentIn(inside, start.env, machine);
    const script = [relayFunction(socat), ...relays, `exec ${SECCOMP} "$@"`].join('\n');
    const args = [
      ...[...mounts, ...isolation, '--remount-ro', '/', '--chdir', cwd.real, '--'],
      // The shell runs before sockets are forbidden, so it must read nothing that the server could have written.
      ...[bash, '--norc', '-p', '-c', script, 'sandbox'],
      ...(late.length > 0 ? ['/usr/bin/env', ...late] : []),
      ...[start.command, ...start.args],
    ];
    return {
      command: bwrap,
      args,
      env,
      cwd: '/',
      supports: [bwrap, socat, SECCOMP].map((file) => basename(file)),
    };
  };
}
