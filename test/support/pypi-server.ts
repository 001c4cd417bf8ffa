import { once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// Runs what was published: the version that is named, or else the package's `usual` one.
// As uv does, it denies a release that its cached index lacks, until it is told to refresh.
const UVX = `#!/bin/sh
if [ "$1" = --refresh ]; then shift; rm -f "$(dirname "$0")/$1.uncached"; fi
if [ -e "$(dirname "$0")/$1.uncached" ]; then echo "Because there is no version of $1" >&2; exit 1; fi
spec="$1"; shift
case "$spec" in *==*) ;; *) spec="$spec==$(cat "$(dirname "$0")/$spec.usual")" ;; esac
exec "${process.execPath}" "$(dirname "$0")/$spec/server.mjs" "$@"
`;

/**
 * A local `GET /pypi/NAME/json` in PyPI's published format, for `TALARIA_PYPI_URL`, and a stand-in for `uvx` that
 * runs a `serverPackage`. Set `override` to `(response) => …` to misbehave.
 */
export async function startPypiServer() {
  const folder = mkdtempSync(join(tmpdir(), 'pypi-'));
  const uvx = join(folder, 'uvx');
  writeFileSync(uvx, UVX, { mode: 0o755 });
  const projects = new Map();

  const server = createServer((request, response) => {
    pypi.requests.push({ url: request.url, authorization: request.headers.authorization });
    if (pypi.override) return pypi.override(response);
    const name = /\/pypi\/([^/]+)\/json$/.exec(request.url)?.[1];
    const releases = projects.get(name);
    if (!releases) return response.writeHead(404).end('{"message": "Not Found"}');
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ info: { name }, last_serial: 1, releases, urls: [], vulnerabilities: [] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const pypi = {
    url: `http://127.0.0.1:${server.address().port}`,
    uvx,
    requests: [],
    override: undefined,
    publish({
      files,
      publishedAt = new Date(),
      yanked = false,
      usual = false,
      uncached = false,
      ...manifest
    }) {
      const { name, version } = manifest;
      const file = { filename: `${name}-${version}.tar.gz`, upload_time_iso_8601: publishedAt, yanked };
      projects.set(name, { ...projects.get(name), [version]: [file] });
      const source = join(folder, `${name}==${version}`);
      mkdirSync(source);
      for (const [path, text] of Object.entries({ ...files, 'package.json': JSON.stringify(manifest) }))
        writeFileSync(join(source, path), text);
      if (uncached) writeFileSync(`${source}.uncached`, '');
      if (usual) writeFileSync(join(folder, `${name}.usual`), version);
    },
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
  return pypi;
}
