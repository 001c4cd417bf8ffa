import { readFileSync } from 'node:fs';
import { startVerdaccio } from './verdaccio.mjs';

const PROGRAM = readFileSync(new URL('../fixtures/packaged-server.mjs', import.meta.url), 'utf8');

/**
 * A real npm registry on loopback, which the real npm uses from now on: the test's home gets an `.npmrc`.
 * Start one for a file, and `close` it afterwards. verdaccio.mjs has `publish`, `republish`, `stop` and `start`.
 */
export async function startNpmRegistry() {
  const registry = await startVerdaccio();
  registry.writeNpmrc(process.env.HOME);
  return registry;
}

/** `about` answers with JSON. `remember` and `recall` use a file beside the code. */
export const PACKAGED_TOOLS = {
  about: 'Says which version runs, and how it was started.',
  remember: 'Keeps a note.',
  recall: 'Gives every note.',
};

/**
 * An MCP server to `publish`. `tools` maps a name to a description or a definition; any tool but the three above
 * answers with its name and the version. It exits unless the variable `secret` is set. `failure` is `crash` or
 * `hang`. Other fields, such as `dependencies`, `scripts` and `tag`, go to `publish`.
 */
export function serverPackage(
  name,
  version,
  { tools = PACKAGED_TOOLS, instructions, secret, failure, files, ...fields } = {},
) {
  const definitions = Object.entries(tools).map(([tool, definition]) => ({
    name: tool,
    inputSchema: { type: 'object', properties: tool === 'remember' ? { text: { type: 'string' } } : {} },
    ...(typeof definition === 'string' ? { description: definition } : definition),
  }));
  return {
    name,
    version,
    bin: { [name.split('/').at(-1)]: 'server.mjs' },
    files: { 'server.mjs': PROGRAM, ...files },
    fixture: { tools: definitions, instructions, secret, failure },
    ...fields,
  };
}

/** A `serverPackage` that exits at its start unless `url` answers. */
export function serverNeeding(url, name, version, options = {}) {
  const program = PROGRAM.replace('\n', `\nif (!(await fetch('${url}')).ok) process.exit(1);\n`);
  return serverPackage(name, version, { ...options, files: { 'server.mjs': program } });
}
