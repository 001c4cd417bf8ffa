import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { CONTROL_SOCKET } from '#node/sockets/control-socket';
import { socketPath } from '#node/sockets/socket-path';
import { createCertificates } from '../../support/certificates';
import { eventually } from '../../support/cli';
import { createUsersMachine, git, listen, plant, USERS } from '../../support/confined';
import { descendantsOf, survivorsOf } from '../../support/process-table';

const DONE = { ok: true };
const REFUSED = { ok: false };
const hello = (_, response) => response.end('hello');

async function startAs(user, ...words) {
  const [command, ...args] = [...user.through, ...words];
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'ignore'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return child;
}

describe.each(USERS)('as $who', (user) => {
  test('each server connects to its own hosts alone', async () => {
    const { at, probe, serve } = createUsersMachine(user);
    const { authority, serverOptions } = createCertificates();
    cpSync(authority.cert, at('authority.pem'));
    const plain = await listen(http.createServer(hello));
    const secure = await listen(https.createServer(serverOptions, hello));
    const database = await listen(
      net.createServer({ allowHalfOpen: true }, (socket) => socket.on('error', () => {}).pipe(socket)),
    );
    const elsewhere = await listen(http.createServer(hello));
    const env = { NODE_EXTRA_CA_CERTS: at('authority.pem'), CURL_CA_BUNDLE: at('authority.pem') };
    const boxed = (...network) => probe({ network, read: ['~/authority.pem'] }, { env });
    const host = await serve({
      allowed: boxed(...[plain, secure, database].map((port) => `127.0.0.1:${port}`)),
      other: boxed(`localhost:${elsewhere}`),
      public: boxed('*'),
      later: boxed(),
    });
    const [allowed, other, everyPublic, later] = ['allowed', 'other', 'public', 'later'].map(host.tries);

    const urls = [`http://127.0.0.1:${plain}/`, `http://localhost:${plain}/`, `https://127.0.0.1:${secure}/`];
    const overTheWeb = urls.flatMap((url) => [
      ['fetch', url],
      ['get', url],
      ['run', 'curl', '-sSf', url],
    ]);
    const overTcp = [
      ['echo', database, '127.0.0.1', 'hello'],
      ['run', 'bash', '-c', `exec 3<>/dev/tcp/127.0.0.1/${database} && printf hello >&3 && head -c 5 <&3`],
    ];
    for (const step of [...overTheWeb, ...overTcp]) {
      expect.soft(await allowed(...step), `${step}`).toEqual({ ok: true, value: 'hello' });
      expect.soft(await other(...step), `${step}`).toMatchObject(REFUSED);
    }
    for (const url of urls) expect.soft(await everyPublic('fetch', url), url).toMatchObject(REFUSED);
    expect(await other('run', 'curl', '-sSf', '--noproxy', '*', urls[0])).toMatchObject(REFUSED);
    expect(await other('fetch', `http://localhost:${elsewhere}/`)).toMatchObject(DONE);
    expect((await allowed('fetch', `http://localhost:${elsewhere}/`)).error).toContain(
      'blocked by the sandbox',
    );
    expect(await other('ownListener')).toEqual({ ok: true, value: 'own' });

    // A host that is allowed afterwards has no relay, so these go by the proxy alone.
    const { pid } = (await host.view('later')).connection;
    await host.client.call('sandbox.allow', {
      name: 'later',
      hosts: [plain, secure, database].map((port) => `127.0.0.1:${port}`),
    });
    for (const step of [...overTheWeb, overTcp[0]])
      expect.soft(await later(...step), `${step}`).toEqual({ ok: true, value: 'hello' });
    expect((await host.view('later')).connection.pid).toBe(pid);
  });

  test('it reaches neither Talaria, nor the session bus, nor another process', async () => {
    const { at, probe, serve, own, home } = createUsersMachine(user);
    const spare = net.createServer();
    const port = await listen(spare);
    await once(spare.close(), 'close');
    const bus = at('shared/bus');
    const config = plant(
      at('shared/bus.conf'),
      `<busconfig><listen>unix:path=${bus}</listen><listen>unix:abstract=${bus}</listen></busconfig>`,
    );
    own();
    await startAs(user, 'dbus-daemon', `--config-file=${config}`, '--print-address');
    const bystander = await startAs(user, 'sh', '-c', 'echo ready; exec cat');
    const network = ['*', `127.0.0.1:${port}`, `localhost:${port}`, `0.0.0.0:${port}`];
    const host = await serve({ boxed: probe({ network, write: ['~/shared'] }), free: probe(false) }, [
      '--port',
      `${port}`,
    ]);
    const [boxed, free] = ['boxed', 'free'].map(host.tries);

    const steps = [
      ['connect', { path: socketPath(home, CONTROL_SOCKET) }],
      ['connect', { path: bus }],
      ['run', 'socat', '-u', '/dev/null', `ABSTRACT-CONNECT:${bus}`],
      ...['127.0.0.1', 'localhost', '0.0.0.0', '2130706433', '[::ffff:127.0.0.1]'].map((name) => [
        'run',
        'bash',
        '-c',
        `[ "$(curl -s -o /dev/null -w '%{http_code}' -H 'Host: 127.0.0.1:${port}' http://${name}:${port}/mcp)" = 401 ]`,
      ]),
      [
        'run',
        'bash',
        '-c',
        `exec 3<>/dev/tcp/127.0.0.1/${port} && printf 'GET /mcp HTTP/1.0\\r\\n\\r\\n' >&3 && grep -q ^HTTP <&3`,
      ],
      ['signal', bystander.pid, 'SIGCONT'],
      ['signal', host.pid, 0],
      ['read', `/proc/${bystander.pid}/cmdline`],
      ['read', `/proc/${host.pid}/environ`],
    ];
    for (const step of steps) {
      expect.soft(await free(...step), JSON.stringify(step)).toMatchObject(DONE);
      expect.soft(await boxed(...step), JSON.stringify(step)).toMatchObject(REFUSED);
    }
    const visible = (await boxed('run', 'sh', '-c', 'cat /proc/[0-9]*/comm 2>/dev/null; true')).value
      .trim()
      .split('\n');
    expect(
      visible.filter((name) => !/^(bwrap|socat|apply-seccomp|node|MainThread|sh|cat)$/.test(name)),
    ).toEqual([]);
  });

  test('a server that is stopped gets one SIGTERM, and time to save', async () => {
    const { at, probe, serve } = createUsersMachine(user);
    const host = await serve({ boxed: probe({ write: ['~/notes'] }) });
    await host.tries('boxed')('saveOnSigterm', at('notes/state'));
    await host.stop();
    expect(readFileSync(at('notes/state'), 'utf8')).toBe('asked saved');
  });

  test.each(['SIGTERM', 'SIGKILL'])('nothing is left after %s of the host', async (signal) => {
    const { at, probe, serve, home } = createUsersMachine(user);
    git(at('shop'), 'init', '-q');
    mkdirSync(at('plain'));
    const treeOf = () => ['shop', 'plain'].map((name) => readdirSync(at(name), { recursive: true }).sort());
    const before = treeOf();
    const sandbox = { write: ['~/shop', '~/plain'], network: ['127.0.0.1:5432'] };
    const host = await serve({ one: probe(sandbox), two: probe(sandbox) });
    await host.tries('one')('run', 'sh', '-c', `(trap '' TERM; setsid sleep 600 >/dev/null 2>&1 &)`);
    const processes = descendantsOf(host.pid);
    expect(processes.map(({ command }) => command)).toContain('sleep 600 ');

    const proxies = () => readdirSync(home).filter((name) => name.startsWith('proxy-'));
    expect(proxies()).toHaveLength(2);

    await host.tries('two')('run', 'sh', '-c', `(trap '' TERM; setsid sleep 601 >/dev/null 2>&1 &)`);
    const { pid } = (await host.view('two')).connection;
    const ofTwo = descendantsOf(pid);
    expect(ofTwo.map(({ command }) => command)).toContain('sleep 601 ');
    await host.client.call('servers.stop', { name: 'two' });
    await eventually(() => expect([survivorsOf([{ pid }, ...ofTwo]), proxies().length]).toEqual([[], 1]));
    // What two servers share stays reserved until both are gone.
    expect(await host.tries('one')('write', at('plain/.env'))).toMatchObject(REFUSED);
    expect(treeOf()).not.toEqual(before);

    await host.stop(signal);
    await eventually(() => expect(survivorsOf(processes)).toEqual([]));
    expect(treeOf()).toEqual(before);
    expect(proxies()).toEqual([]);
  });
});
