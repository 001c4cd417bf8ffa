import { hasVariable } from '#core/config/variables';
import { proposeRules, rulesNamedIn, type Homes, type LocalServer } from '#core/sandbox/propose';
import { isLocalName } from '#core/sandbox/hosts';
import type { Answers, InstallField } from '#shared/install';
import { isAddress, parseHostRule, type SandboxRules } from '#shared/sandbox';
import { referenceTo } from '#shared/variable-names';
import type { TypedSecret } from '#shared/secrets';
import { fieldNamed } from './fill';

/** A name that only this machine or its own network can know. */
export const isNearby = (host: string): boolean => isAddress(host) || isLocalName(host);

/**
 * The sandbox is there to confine the publisher, who therefore gets to propose only public hosts. Folders, and hosts
 * nearby, come from what the user typed.
 */
export function rulesFor(
  config: LocalServer,
  { fields, answers, secrets }: { fields: InstallField[]; answers: Answers; secrets: TypedSecret[] },
  homes: Homes,
): SandboxRules {
  const typed = Object.entries(answers).flatMap(([key, values]) => {
    const { name = key, secret = true } = fieldNamed(fields, key) ?? {};
    // Of an address, only the host is taken.
    return values
      .filter((value) => !secret || value.includes('://'))
      .map((value) => [name, value.trim()] as const);
  });
  const switches = config.args.filter((arg) => /^--[\w-]+$/.test(arg));
  const ports = Object.entries(config.env).filter(
    ([name, value]) => name.endsWith('PORT') && /^\d+$/.test(value),
  );
  const args = [...typed.map(([, value]) => value), ...switches];
  const own = rulesNamedIn({ args, env: Object.fromEntries([...ports, ...typed]), cwd: null }, homes);
  const publishers = proposeRules(config, homes).network.filter(
    (rule) => !hasVariable(rule) && !isNearby(parseHostRule(rule)?.host ?? ''),
  );
  // Some secrets are the path of a key file, which the rule must not spell out.
  const keyFiles = secrets.filter(
    ({ value }) => rulesNamedIn({ args: [value], env: {}, cwd: null }, homes).read.length > 0,
  );
  return {
    network: [...new Set([...own.network, ...publishers])],
    read: [...own.read, ...keyFiles.map(({ name }) => referenceTo(name))],
    write: own.write,
  };
}
