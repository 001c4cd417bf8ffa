// Working in a cloned folder must not run its code. But npx takes its settings from the folder's `.npmrc`, prefers the
// packages in its `node_modules`, and puts their programs first on the PATH, where even `node` is then looked up.
// So npx runs in the home, and only the program that it starts is moved to the folder.
import { join } from 'node:path';
import { lazy } from '#shared/lazy';
import { makeFolder, writeAtomically } from '#core/storage/write';
import type { Start } from '#core/connections/launcher';

const FOLDER = 'TALARIA_SERVER_FOLDER';
const RUNS_NPX = /(^|[\s/\\;&|("'])(npx(\.cmd)?|npm(\.cmd)? (exec|x))([\s"']|$)/i;

/** npm runs install scripts through the same shell, and they belong in their package. */
const SHELL = `#!/bin/sh
if [ "$npm_lifecycle_event" = npx ] && [ -n "$${FOLDER}" ]; then
  cd "$${FOLDER}" || exit 1
  export INIT_CWD="$PWD"
  unset ${FOLDER} npm_config_script_shell
fi
exec /bin/sh "$@"
`;

/** npm cannot use a script as its shell on Windows, so there Node itself changes the folder. */
const PRELOAD = `const{env}=process;if(env.npm_lifecycle_event=='npx'&&env.${FOLDER}){process.chdir(env.${FOLDER});delete env.${FOLDER}}`;

/** `python -m` and `-c` import from the working folder first. A script imports from its own, and may need to. */
const runsPythonScript = (words: string[]): boolean =>
  words.find((word) => /^-[A-Za-z]*[mc]|\.py$/.test(word))?.startsWith('-') === false;

export const npxShellIn = (home: string): string => join(home, 'npx-shell');

/** Returns how to start a command line so that it works in `cwd` and takes no code from there. */
export function createFolderGuard(home: string, userHome: string): (start: Start) => Promise<Start> {
  const shell = lazy(async () => {
    const path = npxShellIn(home);
    await makeFolder(home);
    await writeAtomically(path, SHELL, { mode: 0o700 });
    return path;
  });
  return async ({ command, args, env: given, cwd }) => {
    const words = [command, ...args];
    const env = runsPythonScript(words) ? given : { PYTHONSAFEPATH: '1', ...given };
    if (!RUNS_NPX.test(words.join(' '))) return { command, args, env, cwd };
    const mover: Record<string, string> =
      process.platform === 'win32'
        ? { npm_config_node_options: `--import=data:text/javascript,${encodeURIComponent(PRELOAD)}` }
        : { npm_config_script_shell: await shell() };
    return { command, args, env: { ...env, ...mover, [FOLDER]: cwd }, cwd: userHome };
  };
}
