import { z } from 'zod';
import type { Problem } from '../config';
import { editSchema, formEditSchema, textEditSchema, togglesSchema, type Edit } from '../edits';
import type { ConfigText, EditPreview, EntryView, FormOutcome, Refused, Saved, SavedVersion } from '../edits';
import type { AttemptStep, TestReport } from '../server';
import { noInput, serverName, typed, workplace } from './declare';

const savedId = z.object({ id: z.int() });

/**
 * A method that writes resolves once the running servers follow the file. An overlap rejects with `conflict`.
 * An edit that names its servers by the ids of a project's own goes to that project's file.
 */
export const editingMethods = {
  /** For a switch or a command: writes exactly what it is given, and rejects an invalid value. */
  'config.edit': { input: editSchema, output: typed<Saved>() },
  'config.toggleTool': {
    input: z.object({ server: z.string(), tool: z.string(), on: z.boolean() }),
    output: typed<Saved>(),
  },
  /** Many switches as one change. */
  'config.toggleTools': { input: togglesSchema, output: typed<Saved>() },
  /** The edit that `config.toggleTools` would make, for `config.preview`. */
  'config.planToggles': { input: togglesSchema, output: typed<Edit>() },
  /** Undoes the change `id`, or else the latest. */
  'config.undo': {
    input: savedId.extend({ project: z.string() }).partial(),
    output: typed<Saved & { undone: SavedVersion }>(),
  },

  'config.entry': { input: serverName, output: typed<EntryView>() },
  /** The lines that `config.submit` would change and a few around them, with secrets hidden. */
  'config.preview': { input: formEditSchema, output: typed<({ kind: 'preview' } & EditPreview) | Refused>() },
  /** One connection attempt with `server` as the edit would leave it. Nothing is saved, not even a secret. */
  'config.test': {
    input: formEditSchema.extend({ server: z.string(), ...workplace.shape }),
    output: typed<{ kind: 'tested'; report: TestReport } | Refused>(),
    progress: typed<AttemptStep>(),
  },
  'config.submit': { input: formEditSchema, output: typed<FormOutcome>() },

  // These show the file as it is, secrets included.
  'config.readText': { input: noInput, output: typed<ConfigText>() },
  'config.checkText': { input: z.object({ text: z.string() }), output: typed<Problem[]>() },
  'config.previewText': {
    input: textEditSchema,
    output: typed<({ kind: 'preview' } & EditPreview) | Refused>(),
  },
  'config.saveText': { input: textEditSchema, output: typed<Saved | Refused>() },
  /** Newest first. */
  'config.versions': { input: noInput, output: typed<SavedVersion[]>() },
  'config.readVersion': { input: savedId, output: typed<string>() },
  'config.restore': { input: savedId, output: typed<Saved>() },
};
