// One session from its start to its end, with every answer checked.
import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI } from '../support/serve.mjs';
import { createProject, MACHINE_WIDE, pick } from './setting.mjs';

export const tally = { sessions: 0, vanished: 0, calls: 0, refused: 0, answered: {}, wrong: [] };

/** The session that each session instance first answered. */
const owners = new Map();

function transportOf({ id, route, project, folder }, { url, token, env }) {
  if (route === 'bridge')
    return new StdioClientTransport({
      command: process.execPath,
      args: [CLI, 'stdio'],
      env,
      cwd: folder,
      stderr: 'ignore',
    });
  const headers = {
    authorization: `Bearer ${token}`,
    'talaria-project': project,
    ...(route === 'stateless' && { 'talaria-session': id }),
  };
  return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
}

export async function openSession(route, project, access) {
  const folder = route === 'bridge' ? pick([project, join(project, 'src')]) : project;
  tally.sessions++;
  // The host keeps a stateless session for half an hour, so ever new names would look like a leak.
  const id = route === 'stateless' ? `${basename(project)}-${pick(['a', 'b'])}` : tally.sessions;
  const session = { id, route, project, folder };
  const mode = { legacy: 'legacy', stateless: 'auto', bridge: pick(['legacy', 'auto']) }[route];
  const client = new Client({ name: route, version: '1.0.0' }, { versionNegotiation: { mode } });
  // The SDK reports a second answer to one request as a response with an unknown id.
  client.onerror = ({ message }) => message.includes('unknown message ID') && tally.wrong.push(message);
  const transport = transportOf(session, access);
  await client.connect(transport);
  async function close() {
    await transport.terminateSession?.();
    await client.close();
  }
  return { ...session, client, close };
}

/** Whether the process that answered is the one that this session should reach. */
function isRightInstance({ id, project, folder }, server, { pid, grandchild, cwd }) {
  if (!['session', 'own', 'brief'].includes(server)) return cwd === project;
  const instance = `${pid} ${grandchild}`;
  if (!owners.has(instance)) owners.set(instance, id);
  return cwd === folder && owners.get(instance) === id;
}

export async function callAndCheck(session, server) {
  const text = `call ${++tally.calls}`;
  const isShared = MACHINE_WIDE.includes(server);
  const name = `mcp_${server}_${isShared ? 'echo' : 'pid'}`;
  const what = `${text} to ${server}, by ${session.route} in ${session.folder},`;
  try {
    const { isError, content, structuredContent } = await session.client.callTool({
      name,
      arguments: { text },
    });
    if (isError) tally.refused++;
    else if (isShared ? content[0].text === text : isRightInstance(session, server, structuredContent))
      tally.answered[server] = (tally.answered[server] ?? 0) + 1;
    else tally.wrong.push(`${what} was answered with ${content[0].text}`);
  } catch (error) {
    // A server whose folder has gone may fail in its own way.
    if (session.hasVanished && !isShared) tally.refused++;
    else tally.wrong.push(`${what} failed: ${error.message}`);
  }
}

async function work(session, calls, isOver) {
  const isTrusted = basename(session.project) === 'trusted';
  const { tools } = await session.client.listTools();
  if (tools.some(({ name }) => name === 'mcp_local_pid') !== isTrusted)
    tally.wrong.push(`A project's own server is ${isTrusted ? 'missing' : 'offered'} in ${session.project}`);
  const apart = [
    'project',
    ...(session.route === 'stateless' ? ['brief'] : ['session', 'own']),
    ...(isTrusted ? ['local'] : []),
  ];
  for (let left = calls; left > 0 && !isOver(); left--) {
    await callAndCheck(session, pick([...MACHINE_WIDE, ...apart]));
    await sleep(10);
  }
}

export async function visit(route, access, isOver) {
  const session = await openSession(route, pick(access.projects), access);
  await work(session, pick([20, 100, 400]), isOver);
  await session.close();
}

/** A new project, whose folder is deleted under its session: before its first call, or in the middle of its work. */
export async function visitVanishing(access, isOver) {
  const project = createProject(access.env.HOME, `passing${++tally.vanished}`);
  const session = await openSession('bridge', project, access);
  await work(session, pick([0, 100]), isOver);
  session.hasVanished = true;
  rmSync(project, { recursive: true });
  await work(session, 100, isOver);
  await session.close();
}
