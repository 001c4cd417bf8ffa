import type { Scope } from '#shared/config';
import { SCOPES } from '#shared/config-keys';
import type { EditEntry, EditValue } from '#shared/edits';

/** Such a server holds one page or one prompt, which two agents would take from each other. */
const BROWSER_OR_SHELL =
  /(?<![a-z])(playwright|puppeteer|selenium|webdriver|stagehand|browser(base|mcp)?|chrome|chromium|firefox|shell|terminal|iterm|tmux|ssh|desktop.?commander|server.commands|mcp.(bash|powershell)|(bash|powershell).mcp)(?![a-z])/i;
/** Alone, as an option's value, or as the source of a Docker mount. */
const ABSOLUTE_PATH = /(?:^|[=,])((?:\/|~(?![^/\\])|[A-Z]:[/\\]|\\\\|\$\{(?:userHome|HOME)\})[^,:]*)/gi;
/** A file's extension, or a switch such as that of `cmd /c`. */
const NO_FOLDER = /[^/\\]\.[a-z]\w*$|^\/[a-z]$/i;
/** These say where programs are, not where the work is. */
const RUNTIME_VARIABLE = /^(NODE_|PYTHON|GO|LD_LIBRARY_|CLASS)?PATH$|HOME$|^(SHELL|TE?MP(DIR)?)$/i;

function textsOf(value: EditValue | undefined): string[] {
  if (typeof value === 'object') return Object.values(value).flatMap(textsOf);
  return value === undefined ? [] : [String(value)];
}

const namesFolder = (text: string): boolean =>
  [...text.matchAll(ABSOLUTE_PATH)].some(([, path = '']) => !NO_FOLDER.test(path));

export const needsProject = (entry: EditEntry): boolean =>
  textsOf(entry).some((text) => text.includes('${workspaceFolder}'));

/** A server for the whole machine has no project to name. */
export const scopesFor = (entry: EditEntry): Scope[] =>
  SCOPES.filter((scope) => scope !== 'machine' || !needsProject(entry));

/** Who should share a new server, unless the user says otherwise. */
export function suggestScope(name: string, entry: EditEntry): Scope {
  const written = SCOPES.find((scope) => scope === entry.scope);
  if (written) return written;
  if (entry.shared === false) return 'session';
  if ('url' in entry) return needsProject(entry) ? 'project' : 'machine';

  const args = textsOf(entry.args);
  const program = [name, ...textsOf(entry.command), ...args].filter(
    (word) => !word.startsWith('-') && !/:\/\/|=/.test(word) && !(args.includes(word) && namesFolder(word)),
  );
  if (program.some((word) => BROWSER_OR_SHELL.test(word))) return 'session';

  const settings = Object.entries(entry.env ?? {}).filter(([variable]) => !RUNTIME_VARIABLE.test(variable));
  const places = [...args, ...textsOf(entry.cwd), ...textsOf(Object.fromEntries(settings))];
  // A project's roots would replace the folders that the entry names.
  return places.some(namesFolder) && !needsProject(entry) ? 'machine' : 'project';
}
