import { isDeepStrictEqual } from 'node:util';
import { inPlace, inSlices, type Aside } from '#core/base/aside';
import type { ConfigLocation, Problem } from '#shared/config';
import { say } from '#shared/message';
import { readEnvFiles } from './env-file';
import { Expander, type Expansion } from './expander';
import { type ConfigSources, type LoadedConfig, type Outline, versionOf } from './loaded-config';
import { profileNameOf } from './locate';
import { isOwnGateway } from './own-gateway';
import { outlineOf, unparsed } from './parse';
import { byLine, problemOf, UnreadableError } from './problems';
import { readTextFile } from './text-file';
import { treeOf } from './tree';
import { withSandboxesAwaited } from './unparsed-sandboxes';

export type { ConfigSources };

/**
 * Reads and expands the config. What is wrong with the files is in `problems`, never thrown.
 * An entry that means what it did in the `earlier` reading is the same object, so nothing made from it is made anew.
 */
export async function loadConfig(
  location: ConfigLocation,
  sources: ConfigSources,
  aside: Aside = inPlace,
  earlier?: LoadedConfig,
): Promise<LoadedConfig> {
  const outlines: LoadedConfig['outlines'] = new Map();
  const parse = async (text: string): Promise<Outline> => {
    const version = versionOf(text);
    const outline = earlier?.outlines.get(version) ?? (await aside(outlineOf, text));
    outlines.set(version, outline);
    return outline;
  };
  const { exists, text = '', parsed } = await readConfig(location, parse);
  const { expander, envProblems } = await openExpander(location, sources);
  const { entries, problems } = await expandEntries(parsed, expander, sources, earlier?.entries);
  const { takenFrom: path } = location;
  const profile = path ? (await readConfig({ path, origin: 'hermes' }, parse)).parsed : parsed;
  const model = parsed.model ?? profile.model;
  return {
    location,
    exists,
    version: versionOf(text),
    parses: parsed.parses,
    entries: parsed.parses || !earlier ? entries : withSandboxesAwaited(earlier.entries, text, problems),
    toolsets: parsed.toolsets,
    model: model && (await expander.model(model)),
    root: profile.root,
    outlines,
    problems: byLine([...envProblems, ...problems]),
    secrets: [...expander.secrets],
    unpinned: [...expander.unpinned].filter((value) => !expander.secrets.has(value)),
  };
}

export async function expandEntries(
  parsed: Outline,
  expander: Expander,
  sources: ConfigSources,
  earlier?: LoadedConfig['entries'],
): Promise<Pick<LoadedConfig, 'entries' | 'problems'>> {
  const entries: LoadedConfig['entries'] = new Map();
  const expandedProblems = new Map<string | null, Problem[]>();
  const endpoints = sources.gatewayEndpoints();
  for await (const [name, found] of inSlices(parsed.entries)) {
    if ('problem' in found) {
      entries.set(name, found);
      continue;
    }
    const { entry, problems } = await expander.entry(name, found.source);
    if ('config' in entry && isOwnGateway(entry.config, endpoints)) {
      const note = say('config:entry.ownGateway', { name });
      expandedProblems.set(name, [
        { severity: 'info', line: found.source.line, server: name, key: null, ...note },
      ]);
    } else {
      const known = earlier?.get(name);
      entries.set(name, known && isDeepStrictEqual(known, entry) ? known : entry);
      expandedProblems.set(name, problems);
    }
  }
  const otherProblems = parsed.problems.filter(({ server }) => !expandedProblems.has(server));
  return { entries, problems: [...otherProblems, ...[...expandedProblems.values()].flat()] };
}

/** Validates and expands an entry that is not saved yet, just as it would be in the config at `location`. */
export async function expandEntry(
  name: string,
  entry: unknown,
  location: ConfigLocation,
  sources: ConfigSources,
): Promise<Expansion & { secrets: string[] }> {
  const { expander } = await openExpander(location, sources);
  const expansion = await expander.entry(name, { line: 1, value: treeOf(entry) });
  return { ...expansion, secrets: [...expander.secrets] };
}

async function readConfig(
  { path, origin }: ConfigLocation,
  parse: (text: string) => Promise<Outline>,
): Promise<{ exists: boolean; text?: string; parsed: Outline }> {
  try {
    const text = await readTextFile(path);
    // A default location may be empty, but a name on the command line that leads nowhere is a slip.
    if (text === null && origin === 'flag') {
      return {
        exists: false,
        parsed: unparsed(new UnreadableError(1, say('config:file.missing', { path })).problem),
      };
    }
    return { exists: text !== null, text: text ?? '', parsed: await parse(text ?? '') };
  } catch (error) {
    return { exists: true, parsed: unparsed(problemOf(error)) };
  }
}

async function openExpander(
  location: ConfigLocation,
  sources: ConfigSources,
): Promise<{ expander: Expander; envProblems: Problem[] }> {
  try {
    return {
      expander: new Expander(await readEnvFiles(location, sources.env), sources, profileNameOf(location)),
      envProblems: [],
    };
  } catch (error) {
    return {
      expander: new Expander(new Map(), sources, profileNameOf(location)),
      envProblems: [{ ...problemOf(error), severity: 'warning' }],
    };
  }
}
