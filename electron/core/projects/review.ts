import type { ConfigSources, LoadedConfig } from '#core/config/loaded-config';
import type { WrittenEntry } from '#core/config/parse';
import { flagOf } from '#core/config/scalars';
import { REDACTED } from '#core/secrets/scrubber';
import { targetOf } from '#core/storage/write';
import { say } from '#shared/message';
import type { ProjectReview, ReviewedServer, ReviewedVariable } from '#shared/projects';
import { digestOf, isToken, type Claim, type ClaimedVariable } from './claims';
import type { LoadedProject } from './project';
import { envFileOf, fileOf, type ProjectFile } from './project-file';
import { digestsOf } from './trust';

export interface ReviewSources {
  sources: ConfigSources;
  config: { current: LoadedConfig };
  storedSecrets: { names: () => string[] };
}

export const reviewDigestOf = ({ claims }: ProjectFile): string =>
  digestOf([...claims.values()].map(({ digest }) => digest).sort());

/** The scrubber would hide more, and a stranger could put what they run behind its patterns. */
const withoutPasswords = (text: string): string =>
  text.replace(/(?<=:\/\/[\w.%-]{0,100}:)[\w%.+=~!*-]+(?=@)/g, REDACTED);

async function reviewVariable(
  { name, value, isCredential }: ClaimedVariable,
  { sources, storedSecrets }: ReviewSources,
): Promise<ReviewedVariable> {
  if (value !== null)
    return { name, source: 'env-file', value: isCredential ? REDACTED : withoutPasswords(value) };
  if (storedSecrets.names().includes(name)) return { name, source: 'keychain', value };
  const isSet =
    Object.hasOwn(sources.env, name) || Object.hasOwn(await sources.loginShellEnv().catch(() => ({})), name);
  return { name, source: isSet ? 'environment' : null, value };
}

function reviewEndpoint(
  { written }: WrittenEntry,
  { settings }: Claim,
): Pick<ReviewedServer, 'command' | 'url' | 'settings' | 'inheritsEnv'> {
  const isLocal = written.transport === 'stdio';
  const inHeading = isLocal ? ['command', 'args'] : ['url'];
  return {
    command: isLocal ? [written.command, ...written.args].map(withoutPasswords) : null,
    url: isLocal ? null : withoutPasswords(written.url),
    settings: settings
      .filter(({ key }) => !inHeading.includes(key))
      .map(({ key, value, isSecretKey }) => ({
        key,
        value: isSecretKey && isToken(value) ? REDACTED : withoutPasswords(value),
      })),
    inheritsEnv:
      isLocal && settings.some(({ key, value }) => key === 'inherit_env' && flagOf(value) !== false),
  };
}

export async function reviewOf(
  path: string,
  { file, trust, grant, problems }: LoadedProject,
  from: ReviewSources,
): Promise<ProjectReview> {
  const allowed = digestsOf(grant);
  const servers: ReviewedServer[] = [];
  for (const [name, entry] of file.parsed.entries) {
    const claim = file.claims.get(name);
    if (!claim || 'problem' in entry) continue;
    const ifKnown = allowed.get(name) === claim.digest ? 'same' : 'changed';
    servers.push({
      name,
      status: allowed.has(name) ? ifKnown : 'new',
      replaces: from.config.current.entries.has(name),
      ...reviewEndpoint(entry, claim),
      variables: await Promise.all(claim.variables.map((variable) => reviewVariable(variable, from))),
    });
  }
  const envFile = envFileOf(path);
  return {
    path,
    file: fileOf(path),
    envFile: await targetOf(envFile).catch(() => envFile),
    trust,
    digest: reviewDigestOf(file),
    servers,
    removed: [...allowed.keys()].filter((name) => !file.parsed.entries.has(name)),
    toolsets: file.parsed.toolsets,
    problems,
    cautions: [say('projects:caution.scripts'), say('projects:caution.packages')],
  };
}
