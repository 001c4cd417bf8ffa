import type { Handlers } from '#shared/contract/declare';
import type { editingMethods } from '#shared/contract/editing';
import type { importMethods } from '#shared/contract/import';
import type { secretMethods } from '#shared/contract/secrets';
import type { Edit, EditPreview, Saved, Toggles } from '#shared/edits';
import { parseServerId } from '#shared/server-id';
import { toggleTools } from '#core/editing/toggle-tool';
import { problemsIn } from '#core/config/parse';
import type { FormParts } from '#core/editing/config-files';
import type { Editing } from '#core/editing/editing';
import { orNoKeychain, orRefused } from '#core/editing/outcomes';
import type { Host } from '../host';
import { tryConnection } from '#core/servers/trial';
import { editingOf } from '../editing';

const asPreview = (texts: EditPreview): EditPreview & { kind: 'preview' } => ({ kind: 'preview', ...texts });

export function editingHandlers(
  host: Host,
): Handlers<typeof editingMethods & typeof secretMethods & typeof importMethods> {
  const { fleet, scrubber } = host;
  const editing = editingOf(host);
  const reachingProjects = <Result>(change: Promise<Result>): Promise<Result> =>
    change.finally(() => host.projects.load());
  /** The samples' file is rewritten at each run, so a new server goes into the user's own config. */
  const formsFor = async ({ operations }: Edit): Promise<Editing['forms']> => {
    const adds = operations.some(({ op, server }) => op === 'add' && parseServerId(server).project === null);
    if (adds && host.choice.useSamples) {
      host.choice.useSamples = false;
      await host.relocate();
    }
    return editing.forms;
  };

  /** Each switch is worked out from the filter that the one before it left, or that a hand edit did. */
  async function planToggles({ writer, config }: FormParts, { switches, on }: Toggles): Promise<Edit> {
    const { version: base } = await writer.editor.read();
    await config.reload();
    const operations = switches.flatMap(({ server, tools }) => {
      const { policy, listing } = fleet.get(server);
      const listed = listing.offering?.tools.map(({ name }) => name) ?? [];
      return toggleTools(server, policy.tools, listed, tools, on);
    });
    return { base, operations };
  }
  const fileOf = ({ switches }: Toggles): Promise<FormParts> =>
    editing.files.ofServers(switches.map(({ server }) => server));

  async function toggle(toggles: Toggles): Promise<Saved> {
    const parts = await fileOf(toggles);
    return parts.inTurn(async () => {
      const edit = await planToggles(parts, toggles);
      const { operations } = await editing.files.ofOperations(edit.operations);
      return parts.writer.apply({ ...edit, operations });
    });
  }

  return {
    'config.edit': async (edit) => (await formsFor(edit)).apply(edit),
    'config.toggleTool': ({ server, tool, on }) => toggle({ switches: [{ server, tools: [tool] }], on }),
    'config.toggleTools': toggle,
    'config.planToggles': async (toggles) => planToggles(await fileOf(toggles), toggles),
    'config.undo': async ({ id, project }) => (await editing.files.of(project)).writer.undo(id),

    'config.entry': ({ name }) => editing.forms.read(name),
    'config.preview': (form) => orRefused(editing.forms.preview(form).then(asPreview)),
    async 'config.test'({ server, folder, env, ...form }, context) {
      const { report, signal } = context;
      const entry = await orRefused(editing.forms.expand(server, form));
      if ('kind' in entry) return entry;
      const session = await host.clients.of(context, {
        folder: parseServerId(server).project ?? folder,
        env,
      });
      const services = { ...host.serverServices, scrubber };
      return {
        kind: 'tested',
        report: await tryConnection(services, server, entry, report, signal, session),
      };
    },
    'config.submit': async (form) => orRefused(orNoKeychain((await formsFor(form)).submit(form))),

    'config.readText': () => editing.writer.editor.read(),
    'config.checkText': ({ text }) => host.services.aside(problemsIn, text),
    'config.previewText': (edit) => orRefused(editing.writer.editor.preview(edit).then(asPreview)),
    'config.saveText': (edit) => orRefused(editing.writer.replaceText(edit)),
    'config.versions': () => editing.writer.editor.versions(),
    'config.readVersion': ({ id }) => editing.writer.editor.readVersion(id),
    'config.restore': ({ id }) => editing.writer.restore(id),

    'secrets.overview': () => editing.secrets.overview(),
    'secrets.values': ({ server }) => editing.marks.values(server),
    'secrets.mark': ({ server, name, secret }) => editing.marks.mark(server, name, secret),
    'secrets.set': ({ place, ...secret }) => reachingProjects(editing.secrets.set(secret, place)),
    'secrets.remove': ({ name }) => reachingProjects(editing.secrets.remove(name)),
    'secrets.moveOut': ({ purge, place }) => orNoKeychain(editing.secrets.moveOut(purge, place)),

    'import.read': async (source) => (await host.apps()).previewImport(source),
  };
}
