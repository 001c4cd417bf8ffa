import { join } from 'node:path';
import type { ConfigLocation } from '#shared/config';
import type { Edit, EditResult, Saved, SavedVersion, TextEdit } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Aside } from '#core/base/aside';
import type { Clock } from '#core/base/clock';
import { refuseOtherAppsFile } from '#core/config/other-apps-file';
import { parseConfig } from '#core/config/parse';
import { ConfigEditor } from './config-editor';
import type { EditedConfig } from './edited-config';

/** Edits whichever config is in use, or a project's file, and has the running servers follow each change. */
export class ConfigWriter {
  private readonly editors = new Map<string, ConfigEditor>();

  constructor(
    private readonly config: EditedConfig,
    private readonly isShared: (location: ConfigLocation) => boolean,
    private readonly services: { home: string; clock: Clock; aside: Aside },
  ) {}

  get editor(): ConfigEditor {
    const { path } = this.config.current.location;
    const { home, clock, aside } = this.services;
    const editor =
      this.editors.get(path) ??
      new ConfigEditor({
        path,
        backupsFolder: join(home, 'backups'),
        clock,
        aside,
        aroundWrite: this.config.project?.keepingTrust,
      });
    this.editors.set(path, editor);
    return editor;
  }

  /** Whether another program starts servers from the same file. It cannot read the keychain. */
  get isSharedFile(): boolean {
    return this.isShared(this.config.current.location);
  }

  async apply(edit: Edit): Promise<Saved> {
    const { operations } = edit;
    if (operations.some(({ op }) => op === 'add'))
      await refuseOtherAppsFile(this.config.current.location.path);
    const servers = operations.map((step) => (step.op === 'rename' ? step.to : step.server));
    const saved = await this.follow(await this.editor.apply(edit), servers);
    return { ...saved, hermesStartsToo: operations.some(({ op }) => op === 'add') && this.isSharedFile };
  }

  async replaceText(edit: TextEdit): Promise<Saved> {
    if (this.config.current.location.origin === 'samples') {
      const { entries } = parseConfig((await this.editor.read()).text);
      const name = [...parseConfig(edit.text).entries.keys()].find((typed) => !entries.has(typed));
      if (name !== undefined) throw new TalariaError('invalid', say('editing:notInSamples', { name }));
    }
    return this.follow(await this.editor.replaceText(edit));
  }

  async restore(id: number): Promise<Saved> {
    return this.follow(await this.editor.restore(id));
  }

  async undo(id?: number): Promise<Saved & { undone: SavedVersion }> {
    const { undone, ...result } = await this.editor.undo(id);
    return { ...(await this.follow(result)), undone };
  }

  private async follow(result: EditResult, servers: string[] = []): Promise<Saved> {
    const { problems } = await this.config.reload();
    const { project } = this.config;
    return {
      kind: 'saved',
      ...result,
      problems: problems.filter(({ server }) => server !== null && servers.includes(server)),
      hermesStartsToo: false,
      kept: [],
      ...(project && { project: project.path }),
    };
  }
}
