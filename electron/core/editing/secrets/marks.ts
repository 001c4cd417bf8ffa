import type { ServerConfig } from '#shared/config';
import type { Operation, Saved } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { MARK_KEYS, sameValueName, withMark, type JudgedValue } from '#shared/secrets';
import { readEntry } from '#core/config/entry';
import { valuesOf } from '#core/config/secret-values';
import type { ConfigFiles, FormParts } from '../config-files';
import { entryIn } from '../entry-view';
import { InvalidEditError } from '../outcomes';
import { judgedValues, literalSecrets } from './literal-secrets';

async function writtenIn({ aside }: FormParts, text: string, server: string): Promise<ServerConfig> {
  const reading = readEntry(server, await aside(entryIn, text, server));
  if (!reading.config) throw new InvalidEditError([reading.error]);
  return reading.config;
}

/** The user's word on which values of an entry are secrets. It is kept in the entry. */
export class SecretMarks {
  constructor(private readonly files: ConfigFiles) {}

  async values(id: string): Promise<JudgedValue[]> {
    const { parts, name } = await this.files.ofServer(id);
    return judgedValues(await writtenIn(parts, (await parts.writer.editor.read()).text, name));
  }

  /** `null` leaves the value to the judge again. */
  async mark(id: string, name: string, secret: boolean | null): Promise<Saved> {
    const { parts, name: server } = await this.files.ofServer(id);
    return parts.inTurn(async () => {
      const { text, version: base } = await parts.writer.editor.read();
      const written = await writtenIn(parts, text, server);
      const names = [
        ...new Set([...valuesOf(written), ...literalSecrets(written)].map((value) => value.name)),
      ];
      const markable = [...names, ...MARK_KEYS.flatMap((key) => written[key])];
      if (!markable.some((other) => sameValueName(other, name)))
        throw new TalariaError(
          'not-found',
          say('editing:secrets.noSuchValue', { server, name, names: names.join(', ') }),
        );

      const marked = withMark(written, name, secret);
      const operations = MARK_KEYS.filter((key) => marked[key].join() !== written[key].join()).map(
        (key): Operation =>
          marked[key].length > 0
            ? { op: 'set', server, path: [key], value: marked[key] }
            : { op: 'unset', server, path: [key] },
      );
      return parts.writer.apply({ base, operations });
    });
  }
}
