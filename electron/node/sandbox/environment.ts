import { existsSync } from 'node:fs';
import { generateProxyEnvVars } from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js';
import { PROXY_PORT_VARIABLE } from './node-preload';
import type { Machine } from './paths';
import { uvPythonsIn } from './runtime';

/** These would put code into the programs that build the sandbox, which run outside it. */
const STEERS_A_LOADER = /^(LD_|DYLD_|GCONV_PATH$|GLIBC_TUNABLES$|LOCPATH$|OPENSSL_|SOCAT_|BASH_|ENV$)/;
const NAMES_A_FOLDER = /^(HOME|TMPDIR|XDG_\w+_(HOME|DIR))$/;

export interface Inside {
  home: string;
  temporary: string;
  proxyPort: number;
  preload: string;
}

export interface SandboxEnvironment {
  /** For the sandbox's own programs too. An entry's secrets go here, and never in a command line. */
  env: Record<string, string>;
  /** `NAME=value` for the server alone. */
  late: string[];
}

export function environmentIn(
  inside: Inside,
  given: Record<string, string>,
  machine: Machine,
): SandboxEnvironment {
  // The user's folders are out of reach. One that the entry chose is the entry's business.
  const own = Object.entries(given).filter(
    ([name, value]) => !NAMES_A_FOLDER.test(name) || value !== machine.env[name],
  );
  const pythons = uvPythonsIn(machine.userHome);
  const proxy = generateProxyEnvVars(inside.proxyPort, undefined, undefined, undefined, true)
    .filter((variable) => !/^no_proxy=/i.test(variable))
    .map((variable): [string, string] => {
      const [name = '', value = ''] = variable.split('=');
      return [name, value.replace('localhost', '127.0.0.1')];
    });
  return {
    env: {
      HOME: inside.home,
      TMPDIR: inside.temporary,
      ...(existsSync(pythons) && { UV_PYTHON_INSTALL_DIR: pythons }),
      ...Object.fromEntries([...own.filter(([name]) => !STEERS_A_LOADER.test(name)), ...proxy]),
      [PROXY_PORT_VARIABLE]: String(inside.proxyPort),
      NODE_OPTIONS: `--require ${JSON.stringify(inside.preload)} ${given.NODE_OPTIONS ?? ''}`.trim(),
    },
    late: own.filter(([name]) => STEERS_A_LOADER.test(name)).map(([name, value]) => `${name}=${value}`),
  };
}
