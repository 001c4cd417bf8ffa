import { z } from 'zod';
import { TalariaError } from '#shared/errors';
import { say, type Message } from '#shared/message';
import type { ServerEntry } from '#core/config/loaded-config';
import { variablesIn } from '#core/config/variables';
import type { Forms } from '#core/editing/forms';
import { pinArguments } from '#core/packages/pin';
import { packageWord, type PackageWord } from './package-word';
import type { Packaged } from './packaged';

/** An exact version, or the word that an entry had when it named none. */
export type TargetVersion = { version: string } | { version: null; word: string };

const writtenSchema = z.object({ args: z.array(z.string()).catch([]) });

function argumentsAt(
  { endpoint, subject }: Packaged,
  args: string[],
  target: TargetVersion,
): string[] | undefined {
  return target.version === null
    ? packageWord(endpoint.command, args, subject)?.replacedBy(target.word)
    : pinArguments(endpoint.command, args, { ...subject, version: target.version });
}

const notFound = ({ server }: Packaged): TalariaError =>
  new TalariaError('invalid', say('updating:byHand', { server: server.name }));

export function wordOf(packaged: Packaged): PackageWord {
  const { endpoint, subject } = packaged;
  const word = packageWord(endpoint.command, endpoint.args, subject);
  if (!word) throw notFound(packaged);
  return word;
}

/** The entry as it would run at another version. */
export function entryAt(packaged: Packaged, target: TargetVersion): ServerEntry {
  const { entry } = packaged.server;
  const args = argumentsAt(packaged, packaged.endpoint.args, target);
  if (!args || entry.config.transport !== 'stdio') throw notFound(packaged);
  return { ...entry, config: { ...entry.config, args } };
}

/** A version that comes from a variable is the user's to set: writing one would cut the entry off from it. */
export function whyByHand(packaged: Packaged): Message | null {
  const { server, endpoint, subject } = packaged;
  const { written } = server.entry;
  const args = written.transport === 'stdio' ? written.args : [];
  const { text, at } = wordOf(packaged);
  if (packageWord(endpoint.command, args, subject)?.text === text) return null;
  const variable = variablesIn(args[at] ?? '').join(', ');
  return say('updating:fromVariable', { server: server.name, variable });
}

/** Changes the one word in the entry's file, and resolves when the server has begun to follow. */
export async function writeVersion(forms: Forms, packaged: Packaged, target: TargetVersion): Promise<void> {
  const server = packaged.server.id;
  const { written, version: base } = await forms.read(server);
  const value = argumentsAt(packaged, writtenSchema.parse(written).args, target);
  if (!value) throw notFound(packaged);
  const operations = [{ op: 'set' as const, server, path: ['args'], value }];
  await forms.submit({ base, operations, secrets: [], place: 'config' });
}
