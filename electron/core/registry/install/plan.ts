import { resolve } from 'node:path';
import type { z } from 'zod';
import { freeName, namesIn } from '#core/apps/import/plan';
import { readPlainEntry } from '#core/config/entry';
import type { LoadedConfig } from '#core/config/loaded-config';
import { isOwnGateway } from '#core/config/own-gateway';
import { Problems } from '#core/config/problems';
import { redact } from '#core/config/report';
import { substitute } from '#core/config/variables';
import type { Launcher } from '#core/connections/launcher';
import type { Sandbox } from '#core/connections/sandbox';
import type { FormParts } from '#core/editing/config-files';
import { mapEntry, variablesOf } from '#core/editing/values';
import type { Homes } from '#core/sandbox/propose';
import type { ServerConfig } from '#shared/config';
import type { installMethods } from '#shared/contract/install';
import { TalariaError } from '#shared/errors';
import { FailureError } from '#shared/failure';
import type { Answers, InstallDraft, InstallPlan } from '#shared/install';
import { say, type Message } from '#shared/message';
import { isLoopback, writtenRules } from '#shared/sandbox';
import { variableFor } from '#shared/variable-names';
import { installedIn } from '../installed';
import { deprecationOf } from '../listing';
import { isNearby, rulesFor } from './confine';
import { fieldNamed, fill, type Filled } from './fill';
import { steersRunner } from './package-inputs';
import { quoted, refuse } from './recipe';
import { readServerJson, type ServerJson } from './server-json';
import { shortNameOf, waysOf, type UsableWay, type Way } from './ways';

type Request = z.infer<(typeof installMethods)['install.plan']['input']>;

interface InstallServices extends Homes {
  launcher: Launcher;
  sandbox: Sandbox;
}

/** How to get the runtime that a way needs, if it is missing. */
async function missingRuntime({ recipe }: UsableWay, { launcher }: InstallServices): Promise<Message | null> {
  if (!('command' in recipe)) return null;
  const { config } = readPlainEntry('', { command: recipe.command });
  try {
    if (config?.transport === 'stdio') await launcher.locate(config);
    return null;
  } catch (error) {
    if (!(error instanceof FailureError)) throw error;
    return error.failure.cause === 'command-not-found' ? say(`serverJson:runtime.${recipe.command}`) : null;
  }
}

async function choose(
  server: ServerJson,
  ways: Way[],
  via: string | undefined,
  machine: InstallServices,
): Promise<UsableWay> {
  if (ways.length === 0) refuse(say('serverJson:refused.nothing', { name: quoted(server.name) }));
  const wanted = ways.filter(({ id }) => via === undefined || id === via);
  if (wanted.length === 0)
    refuse(say('serverJson:unknownWay', { via: via ?? '', ways: ways.map(({ id }) => id).join(', ') }));
  const usable = wanted.filter((way) => way.refusal === null);
  for (const way of usable) if (usable.length === 1 || !(await missingRuntime(way, machine))) return way;
  // A bundle is often listed once for each system.
  const reasons = new Map(wanted.flatMap(({ refusal }) => (refusal ? [[refusal.message, refusal]] : [])));
  return usable[0] ?? refuse(say('serverJson:refused.all', { reasons: [...reasons.values()] }));
}

/** A server does not run in the folder where the command was typed. */
function withWholePaths({ answers, folder, project }: Request, { fields }: UsableWay): Answers {
  if (folder === undefined || project !== undefined) return answers;
  const whole = (path: string): string => (/^($|~|\$\{)/.test(path) ? path : resolve(folder, path));
  return Object.fromEntries(
    Object.entries(answers).map(([name, values]) => [
      name,
      fieldNamed(fields, name)?.format === 'filepath' ? values.map(whole) : values,
    ]),
  );
}

/** The publisher picks the words of a variable's name, so it must be one that stands for nothing of the user's. */
async function fillWithFreeVariables(
  way: UsableWay,
  answers: Answers,
  server: string,
  parts: FormParts,
): Promise<Filled> {
  const written = [...parts.everyEntry().values()].flatMap((entry) =>
    'written' in entry ? entry.written : [],
  );
  const taken = new Set(variablesOf([written, answers]));
  for (;;) {
    const picked = new Set<string>();
    const filled = fill(way, answers, (label) => {
      const usual = variableFor(server, label);
      // Hermes puts its `.env` into its own environment.
      const stem = steersRunner(usual) ? `MCP_${usual}_VALUE` : usual;
      let name = stem;
      for (let number = 2; taken.has(name) || picked.has(name); number++) name = `${stem}_${number}`;
      picked.add(name);
      return name;
    });
    const inUse = (await parts.places().uses(picked)).filter(({ source }) => source !== null);
    if (inUse.length === 0) return filled;
    for (const { name } of inUse) taken.add(name);
  }
}

/** Under which name `entries` has this very server, with the same secrets. */
function presentAs({ entry, secrets }: Filled, entries: LoadedConfig['entries']): string | undefined {
  const valueOf = (name: string): string | undefined => secrets.find((secret) => secret.name === name)?.value;
  const { config } = readPlainEntry(
    '',
    mapEntry(entry, (text) => substitute(text, valueOf)),
  );
  return config ? namesIn(entries)(config) : undefined;
}

function warnOfAddress(config: ServerConfig, parts: FormParts, problems: Problems): void {
  const url = config.transport === 'stdio' ? null : URL.parse(config.url);
  if (!url || url.host.includes('{')) return;
  const { hostname: host, protocol } = url;
  if (url.username) problems.error(1, 'url', say('serverJson:refused.userName', { host }));
  else if (isOwnGateway(config, parts.sources.gatewayEndpoints()))
    problems.error(1, 'url', say('serverJson:refused.ownGateway'));
  else if (isNearby(host)) problems.warn(1, 'url', say('serverJson:caution.nearby', { host }));
  if (protocol === 'http:' && !isLoopback(host))
    problems.warn(1, 'url', say('serverJson:caution.cleartext', { host }));
}

async function draftOf(
  request: Request,
  server: ServerJson,
  way: UsableWay,
  { machine, parts, problems }: { machine: InstallServices; parts: FormParts; problems: Problems },
): Promise<InstallDraft> {
  const { entries } = await parts.config.reload();
  const wanted = request.name?.trim() ?? shortNameOf(server);
  const name =
    request.name === undefined && entries.has(wanted) ? freeName(wanted, new Set(entries.keys())) : wanted;
  const answers = withWholePaths(request, way);
  const filled = await fillWithFreeVariables(way, answers, name, parts);
  const { fields, recipe } = way;
  const { entry, secrets } = filled;

  const { config: bare } = readPlainEntry(name, entry);
  let sandbox: InstallDraft['sandbox'] = null;
  if (bare?.transport === 'stdio' && 'command' in recipe && recipe.command !== 'docker') {
    const proposed = rulesFor(bare, { fields, answers, secrets }, machine);
    const rules = {
      ...proposed,
      network: [...new Set([...(request.hosts ?? proposed.network), ...request.moreHosts])],
    };
    sandbox = { rules, unavailable: await machine.sandbox.availability() };
    if (request.sandbox && sandbox.unavailable)
      problems.note(1, 'sandbox', say('serverJson:unconfined', { reason: sandbox.unavailable.summary }));
    else if (request.sandbox) entry.sandbox = writtenRules(rules);
  }
  if (request.scope) entry.scope = request.scope;
  const reading = readPlainEntry(name, entry);
  problems.all.push(...reading.problems);
  if (reading.config) warnOfAddress(reading.config, parts, problems);

  // With a name of its own, a second copy is what the user wants.
  const existing = presentAs(filled, entries);
  const isPresent = existing !== undefined && (request.name === undefined || existing === name);
  const relative = installedIn(entries)(server);
  const isSecondCopy =
    name !== wanted && installedIn(new Map([...entries].filter(([key]) => key === wanted)))(server);
  if (isPresent) problems.note(1, null, say('apps:plan.present', { name: wanted, existing }));
  else if (name === '') problems.error(1, 'name', say('apps:entry.nameless'));
  else if (entries.has(name)) problems.error(1, 'name', say('serverJson:nameTaken', { name }));
  else if (isSecondCopy)
    problems.warn(1, 'name', say('serverJson:secondCopy', { name: wanted, renamed: name }));
  else if (name !== wanted)
    problems.warn(1, 'name', say('apps:plan.renamed', { name: wanted, renamed: name }));
  if (!isPresent && !isSecondCopy && relative !== undefined)
    problems.note(1, null, say('serverJson:alsoInstalled', { name: relative }));

  return {
    ...filled,
    via: way.id,
    fields,
    name: isPresent ? existing : name,
    isPresent,
    config: reading.config && redact(reading.config),
    sandbox,
    place: parts.places().usual,
    hermesStartsToo: parts.writer.isSharedFile,
  };
}

/** What installing a `server.json` would add to one file of servers. A refusal is a problem, and is never thrown. */
export async function planInstall(
  request: Request,
  machine: InstallServices,
  parts: FormParts,
): Promise<InstallPlan> {
  const problems = new Problems(null);
  const plan: InstallPlan = { server: null, ways: [], draft: null, problems: problems.all };
  try {
    const server = readServerJson(request.json);
    const { name, title = null, description, version } = server;
    const ways = waysOf(server);
    plan.server = { name, title, description, version };
    plan.ways = ways.map(({ id, kind, target, refusal }) => ({ id, kind, target, refusal }));
    const reason = deprecationOf(request.json);
    if (reason !== null)
      problems.warn(
        1,
        null,
        reason ? say('serverJson:deprecatedBecause', { reason }) : say('serverJson:deprecated'),
      );
    const way = await choose(server, ways, request.via, machine);
    const missing = await missingRuntime(way, machine);
    if (missing) problems[request.dryRun ? 'warn' : 'error'](1, 'command', missing);
    for (const caution of way.cautions) problems.warn(1, null, caution);
    plan.draft = await draftOf(request, server, way, { machine, parts, problems });
    plan.problems = problems.all.map((problem) => ({ ...problem, server: plan.draft?.name ?? null }));
  } catch (error) {
    if (!(error instanceof TalariaError) || error.code !== 'invalid') throw error;
    problems.error(1, null, { message: error.message, phrase: error.phrase });
  }
  return plan;
}
