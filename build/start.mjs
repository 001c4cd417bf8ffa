// `npm start`: sets up whatever is missing, then becomes the `talaria` command with the same arguments.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { hasDisplay } from '../electron/cli/find-runtime.mjs';
import { attempt, ROOT } from './setup/commands.mjs';
import { prepareProject } from './setup/project.mjs';
import { ensureRuntime } from './setup/runtime.mjs';
import { APP_PACKAGES, ensureSystemPackages, SANDBOX_PACKAGES } from './setup/system-packages.mjs';

if (!attempt(prepareProject)) process.exit(1);

attempt(() => ensureSystemPackages(SANDBOX_PACKAGES));

// Without a display or a runtime the command still runs: it says why there is no window, and serves.
if (hasDisplay(process.env)) {
  attempt(ensureRuntime);
  attempt(() => ensureSystemPackages(APP_PACKAGES));
}

// npm moved to the package's folder, but a relative `--config` is meant from where the user typed it.
process.chdir(process.env.INIT_CWD ?? '.');
const command = join(ROOT, 'out/main/cli.js');
process.argv[1] = command;
await import(pathToFileURL(command).href);
