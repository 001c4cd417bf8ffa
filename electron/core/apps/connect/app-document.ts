import { extname } from 'node:path';
import {
  isMapReading,
  readAt,
  replacedAt,
  same,
  type Reading,
  type ReadingMap,
} from '#core/editing/yaml/reading';
import { UnreadableError } from '#core/config/problems';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { App } from '../apps';
import type { EditableFormat, KeyChange } from './formats/format';
import { json } from './formats/json';
import { toml } from './formats/toml';
import { yaml } from './formats/yaml';

const FORMATS: Partial<Record<string, EditableFormat>> = { '.toml': toml, '.yaml': yaml };

/** One text of an app's config, with what it says. Throws, naming the line, if the text does not parse. */
export class AppDocument {
  readonly format: EditableFormat;
  readonly reading: Reading;

  constructor(
    readonly app: App,
    readonly path: string,
    readonly text: string,
  ) {
    this.format = FORMATS[extname(path)] ?? json;
    try {
      this.reading = this.format.read(text);
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      const values = { path, line: error.problem.line, reason: error.problem };
      throw new TalariaError('invalid', say('connect:doesNotParse', values), { cause: error });
    }
    const isBlock = (part: Reading): boolean => part === null || isMapReading(part) || same(part, []);
    if (!isBlock(this.reading) || !isBlock(this.section))
      throw new TalariaError('invalid', say('connect:notByName', { path, key: app.serversKey }));
  }

  /** `null` if the file has no servers key. */
  get section(): Reading {
    return readAt(this.reading, [this.app.serversKey]);
  }

  get entries(): ReadingMap {
    const { section } = this;
    return isMapReading(section) ? section : new Map<string, Reading>();
  }

  entry(name: string): Reading {
    return this.entries.get(name) ?? null;
  }

  withText(text: string): AppDocument {
    return new AppDocument(this.app, this.path, text);
  }

  /** Each path starts within the servers key. Refuses unless the whole file then reads as intended. */
  withChanges(changes: KeyChange[]): AppDocument {
    let { text, reading: intended } = this;
    for (const { path: inner, value } of changes) {
      const path = [this.app.serversKey, ...inner];
      const current = readAt(intended, path);
      if (value === null ? current === null : current !== null && same(current, value)) continue;
      text = this.format.change(text, { path, value });
      intended = replacedAt(intended, path, value);
    }
    const changed = text === this.text ? this : this.ifParses(text);
    if (changed && same(changed.reading, intended)) return changed;
    throw new TalariaError('failed', say('connect:unsafe', { path: this.path }));
  }

  ifParses(text: string): AppDocument | undefined {
    try {
      return this.withText(text);
    } catch (error) {
      if (error instanceof TalariaError) return undefined;
      throw error;
    }
  }
}
