import type { PackageRef } from '#shared/server';
import { npmPackage, pythonPackage } from './specifiers';

/** A program that downloads a package and runs it. */
export interface Runner {
  /** Each way to call it, such as `uvx` and `uv tool run`. */
  spellings: string[];
  read: (specifier: string) => PackageRef | undefined;
  /** Flags that name the package, which makes the first plain word a mere command. */
  packageFlags: string[];
  /** Flags that list more packages to install. */
  extraFlags?: string[];
  /** Other flags whose value is the next word. */
  valueFlags: string[];
  /** It still reads its own flags after the command, up to `--`. */
  interleaved?: true;
  /** The first plain word is never a package. */
  runsLocalCommand?: true;
}

const words = (text: string): string[] => text.trim().split(/\s+/);

const NPM_FLAGS = words(`
  -c -C -w --access --before --ca --cache --cafile --call --cert --cpu --fetch-retries --fetch-retry-factor
  --fetch-retry-maxtimeout --fetch-retry-mintimeout --fetch-timeout --globalconfig --https-proxy --include
  --install-strategy --key --libc --location --loglevel --logs-dir --logs-max --maxsockets --min-release-age
  --node-options --noproxy --omit --os --otp --prefix --proxy --reg --registry --scope --script-shell --shell
  --tag --user-agent --userconfig --workspace`);

const PNPM_FLAGS = words('-C --allow-build --dir --filter --loglevel --registry --reporter --store-dir');

const UV_FLAGS = words(`
  -b -c -C -f -i -p -P --allow-insecure-host --build-constraint --build-constraints --cache-dir --color
  --config-file --config-setting --config-settings --config-settings-package --constraint --constraints
  --default-index --directory --env-file --exclude-newer --exclude-newer-package --extra --extra-index-url
  --find-links --fork-strategy --group --index --index-strategy --index-url --keyring-provider --link-mode
  --no-binary-package --no-build-isolation-package --no-build-package --no-extra --no-group --only-group
  --override --overrides --package --prerelease --project --python --python-platform --python-preference
  --refresh-package --reinstall-package --resolution --torch-backend --trusted-host --upgrade-package
  --with-editable --with-requirements`);

const PIPX_FLAGS = words('-i --backend --fetch-python --index-url --pip-args --python');

const npm = { read: npmPackage, packageFlags: ['--package', '-p'] };
const uv = { read: pythonPackage, extraFlags: ['--with', '-w'], valueFlags: UV_FLAGS };

export const RUNNERS: Runner[] = [
  { ...npm, spellings: ['npx'], valueFlags: NPM_FLAGS },
  {
    ...npm,
    spellings: ['npm exec', 'npm x'],
    packageFlags: ['--package'],
    valueFlags: NPM_FLAGS,
    interleaved: true,
  },
  { ...npm, spellings: ['pnpm dlx', 'pnpx'], valueFlags: PNPM_FLAGS },
  { ...npm, spellings: ['bunx', 'bun x', 'yarn dlx'], valueFlags: ['--cwd'] },
  { ...uv, spellings: ['uvx', 'uv tool run', 'uv tool uvx'], packageFlags: ['--from'] },
  { ...uv, spellings: ['uv run'], packageFlags: [], runsLocalCommand: true },
  {
    read: pythonPackage,
    spellings: ['pipx run'],
    packageFlags: ['--spec'],
    extraFlags: ['--with'],
    valueFlags: PIPX_FLAGS,
  },
];
