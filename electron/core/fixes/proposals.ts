import { z } from 'zod';
import { TalariaError } from '#shared/errors';
import type { FoundEndpoint } from '#shared/fixes';
import { say, textIn } from '#shared/message';
import { failureOf, type PackageRef, type TestReport } from '#shared/server';
import type { ServerEntry } from '#core/config/loaded-config';
import type { Forms } from '#core/editing/forms';
import type { MalwareCheck } from '#core/malware/check';
import { atVersion, pinArguments } from '#core/packages/pin';
import type { Scrubber } from '#core/secrets/scrubber';
import type { ServerDefinition } from '#core/servers/definition';
import { movedUrl, usualEndpoints } from './urls';

/** How long each guess at an endpoint may take, at most. */
const GUESS_SECONDS = 10;

const writtenSchema = z.object({ url: z.string().catch(''), args: z.array(z.string()).catch([]) });

export interface ProposalParts {
  forms: Forms;
  malware: MalwareCheck;
  scrubber: Scrubber;
  tryEntry: (name: string, entry: ServerEntry, signal: AbortSignal) => Promise<TestReport>;
}

const urlOf = ({ config }: ServerEntry): URL | null =>
  config.transport === 'stdio' ? null : URL.parse(config.url);

const byHand = (key: string): TalariaError => new TalariaError('invalid', say('mending:byHand', { key }));

/** Works out the value that would mend an entry, and leaves saving it to the user. */
export class Proposals {
  constructor(private readonly parts: ProposalParts) {}

  async endpoint(
    { name, entry }: ServerDefinition,
    onTry: (url: string) => void,
    signal: AbortSignal,
  ): Promise<FoundEndpoint | null> {
    const { forms, tryEntry } = this.parts;
    const origin = urlOf(entry)?.origin;
    if (!origin) throw byHand('url');
    let guarded: FoundEndpoint | null = null;
    for (const url of usualEndpoints((await this.written(name)).url)) {
      signal.throwIfAborted();
      const operations = [{ op: 'set' as const, server: name, path: ['url'], value: url }];
      const guess = await forms.expand(name, { operations, secrets: [], place: 'config' });
      // The entry's headers go with each try.
      if (urlOf(guess)?.origin !== origin) continue;
      onTry(url);
      const config = { ...guess.config, connect_timeout: GUESS_SECONDS };
      const { failure, tools } = await tryEntry(name, { ...guess, config, unset: [] }, signal);
      if (!failure) return { url, tools: tools.length };
      if (failure.cause === 'unauthorized') guarded ??= { url, tools: null };
    }
    return guarded;
  }

  async redirectTarget({ name, entry, status }: ServerDefinition): Promise<string> {
    const from = urlOf(entry);
    const to = URL.parse(textIn(failureOf(status)?.summary, 'target'));
    if (!from || !to) throw new TalariaError('conflict', say('mending:notRedirected', { server: name }));
    const url = movedUrl((await this.written(name)).url, from, to);
    // A server may put a secret that it was sent into the new path.
    if (url === undefined || this.parts.scrubber.scrubKnown(url) !== url) throw byHand('url');
    return url;
  }

  async pinnedArgs(
    { name: server, entry: { config } }: ServerDefinition,
    subject: PackageRef,
    version: string,
    signal: AbortSignal,
  ): Promise<string[]> {
    const pinned = atVersion(subject, version);
    if (!pinned) throw new TalariaError('invalid', say('mending:notAVersion', { version }));
    const { args } = await this.written(server);
    const rewritten = config.transport === 'stdio' && pinArguments(config.command, args, pinned);
    if (!rewritten) throw byHand('args');

    const verdict = await this.parts.malware.checkPackages([pinned], signal);
    if (verdict.result === 'clean') return rewritten;
    if (verdict.result === 'not-checked') throw new TalariaError('failed', say('mending:notChecked'));
    const advisory = verdict.advisories.map(({ id }) => id).join(', ');
    throw new TalariaError('invalid', say('mending:alsoMalware', { version, advisory }));
  }

  private async written(name: string): Promise<z.infer<typeof writtenSchema>> {
    return writtenSchema.parse((await this.parts.forms.read(name)).written);
  }
}
