import type { Operation } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { TypedSecret } from '#shared/secrets';
import { referenceTo, variableFor } from '#shared/variable-names';
import { replaceSecret } from '#core/config/secret-values';
import { substitute } from '#core/config/variables';
import type { Survey } from './literal-secrets';
import type { SecretNamer } from './secret-namer';
import { mapOperation, variablesOf } from '../values';

function replaceVariables(operations: Operation[], texts: Map<string, string>): Operation[] {
  return operations.map((step) => mapOperation(step, (text) => substitute(text, (name) => texts.get(name))));
}

/** For the user who chose to leave secrets in the file. */
export function inlineSecrets(operations: Operation[], typed: TypedSecret[]): Operation[] {
  const used = variablesOf(operations);
  const stray = typed.find(({ name }) => !used.includes(name));
  if (stray) throw new TalariaError('invalid', say('editing:secrets.needsPlace', { name: stray.name }));
  return replaceVariables(operations, new Map(typed.map(({ name, value }) => [name, value])));
}

/**
 * `operations` with a `${NAME}` for each typed secret, and for each literal one that they would bring into the
 * file. `namer` is left holding what to store. `inUse` are the variables of other files, which share the keychain.
 */
export async function divertSecrets(
  operations: Operation[],
  typed: TypedSecret[],
  [old, now]: [Survey, Survey],
  namer: SecretNamer,
  inUse: string[],
): Promise<Operation[]> {
  const edited = new Set(operations.map((step) => (step.op === 'rename' ? step.to : step.server)));
  const usedBy = (servers: string[]): Set<string> =>
    new Set(servers.flatMap((server) => now.variables.get(server) ?? []));
  const servers = [...now.variables.keys()];
  const usedByAny = new Set([...usedBy(servers), ...inUse]);
  const usedByOthers = usedBy(edited.size > 0 ? servers.filter((server) => !edited.has(server)) : []);

  const renamed = new Map<string, string>();
  for (const secret of typed) {
    const name = await namer.nameFor(secret, usedByOthers);
    if (name !== secret.name && !variablesOf(operations).includes(secret.name))
      throw new TalariaError('conflict', say('editing:secrets.taken', { name: secret.name }));
    if (name !== secret.name) renamed.set(secret.name, referenceTo(name));
  }
  let diverted = replaceVariables(operations, renamed);

  const formerName = (server: string): string =>
    operations.find((step) => step.op === 'rename' && step.to === server)?.server ?? server;
  for (const { server, key, name, value } of now.secrets) {
    const names = [server, formerName(server)];
    if (old.secrets.some((secret) => names.includes(secret.server) && secret.value === value)) continue;
    // A new mark makes a secret of a value that is in the file already, which is for `secret move`.
    if (!JSON.stringify(diverted).includes(JSON.stringify(value).slice(1, -1))) continue;
    const variable = await namer.nameFor({ name: variableFor(server, name), value }, usedByAny);
    const change = (text: string, under: string): string =>
      key.split('.')[0] === under ? replaceSecret(text, value, referenceTo(variable)) : text;
    diverted = diverted.map((step) => (names.includes(step.server) ? mapOperation(step, change) : step));
  }
  return diverted;
}
