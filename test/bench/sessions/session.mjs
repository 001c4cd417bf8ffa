// What an app does with its settings when a session begins: it starts every entry at once, in the session's folder.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { Requests } from '../support/agent.mjs';

/** Dozens of servers that start together take a while. */
const PATIENCE_MS = 600_000;

async function openEntry(name, { command, args, env }, folder, appEnv) {
  const child = spawn(command, args, { cwd: folder, env: { ...appEnv, ...env }, detached: true });
  let errors = '';
  child.stderr.on('data', (chunk) => (errors += chunk));
  const closed = once(child, 'close');
  const agent = new Requests((text) => void child.stdin.write(`${text}\n`), {
    patienceMs: PATIENCE_MS,
    roots: [{ uri: pathToFileURL(folder).href }],
  });
  // Some servers also log to stdout.
  createInterface({ input: child.stdout }).on('line', (line) => line.startsWith('{') && agent.received(line));
  const tools = await Promise.race([
    agent.greet().then(() => agent.listTools()),
    closed.then(() => Promise.reject(new Error(`${name} ended before it was listed:\n${errors}`))),
  ]);
  async function close() {
    process.kill(-child.pid);
    await closed;
  }
  return { agent, tools, close, pid: child.pid };
}

/** Resolves when every entry has listed its tools. */
export async function openSession(entries, folder, env) {
  const opening = Object.entries(entries).map(async ([name, entry]) => [
    name,
    await openEntry(name, entry, folder, env),
  ]);
  const open = new Map(await Promise.all(opening));
  return {
    toolsOf: (name) => open.get(name).tools,
    pidOf: (name) => open.get(name).pid,
    /** The answer as text, whether it is a result or an error. */
    call: (name, tool, values = {}) =>
      open
        .get(name)
        .agent.ask('tools/call', { name: tool, arguments: values })
        .then(JSON.stringify, ({ message }) => message),
    close: () => Promise.all([...open.values()].map(({ close }) => close())),
  };
}
