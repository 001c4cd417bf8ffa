// Plain JavaScript, because the benchmark uses it too. Tests import npm-registry.ts.
import { fork } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { create } from 'tar';

const PROGRAM = fileURLToPath(new URL('../fixtures/verdaccio.mjs', import.meta.url));
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const readJson = (path) => JSON.parse(fs.readFileSync(path, 'utf8'));

/** The folder that `require(name)` would use from `from`. */
function installed(name, from) {
  const folder = join(from, 'node_modules', name);
  if (fs.existsSync(join(folder, 'package.json'))) return folder;
  return dirname(from) === from ? undefined : installed(name, dirname(from));
}

/** A package's folder and those of everything that it needs. */
function treeOf(folder, found = new Set()) {
  if (found.has(folder)) return found;
  found.add(folder);
  const { dependencies, optionalDependencies, peerDependencies, peerDependenciesMeta } = readJson(
    join(folder, 'package.json'),
  );
  const peers = Object.keys(peerDependencies ?? {}).filter((name) => !peerDependenciesMeta?.[name]?.optional);
  for (const name of [...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers]) {
    const needed = installed(name, folder);
    if (needed) treeOf(needed, found);
  }
  return found;
}

/** Starts verdaccio on loopback. Everything that it and npm store is removed by `close`. */
export async function startVerdaccio() {
  const folder = fs.mkdtempSync(join(tmpdir(), 'npm-'));
  const child = fork(PROGRAM, [folder], { execArgv: [], stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
  const exit = once(child, 'exit');
  const answer = () =>
    Promise.race([once(child, 'message'), exit.then(() => Promise.reject(new Error('verdaccio ended')))]);
  const [{ port }] = await answer();
  const url = `http://127.0.0.1:${port}/`;
  const published = new Set();
  let listening = true;

  async function listen(wanted) {
    if (listening === wanted) return;
    listening = wanted;
    child.send(wanted ? 'start' : 'stop');
    await answer();
  }

  /** Sends what `npm publish` sends, without the second that npm takes to start. */
  async function upload(source, tag = 'latest') {
    const manifest = readJson(join(source, 'package.json'));
    const { name, version } = manifest;
    // To tar, a name that begins with `@` is another archive.
    const entries = fs.readdirSync(source).flatMap((entry) => (entry === 'node_modules' ? [] : `./${entry}`));
    const options = { cwd: source, prefix: 'package', gzip: { level: 1 }, portable: true, sync: true };
    const tarball = create(options, entries).read();
    const file = `${name.split('/').at(-1)}-${version}.tgz`;
    const dist = {
      tarball: `${url}${name}/-/${file}`,
      shasum: createHash('sha1').update(tarball).digest('hex'),
      integrity: `sha512-${createHash('sha512').update(tarball).digest('base64')}`,
    };
    const response = await fetch(url + name.replace('/', '%2f'), {
      method: 'PUT',
      headers: { 'content-type': 'application/json', connection: 'close' },
      body: JSON.stringify({
        _id: name,
        name,
        'dist-tags': { [tag]: version },
        versions: { [version]: { ...manifest, _id: `${name}@${version}`, dist } },
        _attachments: { [file]: { data: tarball.toString('base64'), length: tarball.length } },
      }),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${name}@${version} was not published: ${text}`);
    published.add(`${name}@${version}`);
  }

  async function uploadChanged(fill, tag) {
    const source = fs.mkdtempSync(join(folder, 'package-'));
    fill(source);
    await upload(source, tag);
    fs.rmSync(source, { recursive: true });
  }

  const settings = { registry: url, cache: join(folder, 'cache'), 'update-notifier': 'false' };
  return {
    url,
    /** npm's cache. npx keeps its copies in `_npx` there. */
    cache: settings.cache,
    /** Points npm here, for a process that is given these variables. */
    env: Object.fromEntries(
      Object.entries(settings).map(([key, value]) => [`npm_config_${key.replace('-', '_')}`, value]),
    ),

    /** Points npm here, for every process with this home. */
    writeNpmrc(home) {
      const lines = Object.entries(settings).map(([key, value]) => `${key}=${value}\n`);
      fs.writeFileSync(join(home, '.npmrc'), lines.join(''));
    },

    /** `files` maps paths to text. `publishedAt` is a Date. Every other field goes into package.json. */
    async publish({ files = {}, tag = 'latest', publishedAt = undefined, ...manifest }) {
      await uploadChanged((source) => {
        for (const [path, text] of Object.entries({ ...files, 'package.json': JSON.stringify(manifest) })) {
          fs.mkdirSync(dirname(join(source, path)), { recursive: true });
          fs.writeFileSync(join(source, path), text);
        }
      }, tag);
      if (!publishedAt) return;
      const path = join(folder, 'storage', manifest.name, 'package.json');
      const stored = readJson(path);
      stored.time[manifest.version] = publishedAt.toISOString();
      fs.writeFileSync(path, JSON.stringify(stored));
    },

    /**
     * Publishes a package that is installed under `from`, with all that it needs, and gives its version.
     * With `version`, the same code is published under that number.
     */
    async republish(name, { from = ROOT, version = undefined } = {}) {
      const [top, ...needed] = treeOf(installed(name, from));
      for (const source of needed) {
        const manifest = readJson(join(source, 'package.json'));
        if (!published.has(`${manifest.name}@${manifest.version}`)) await upload(source);
      }
      const manifest = readJson(join(top, 'package.json'));
      manifest.version = version ?? manifest.version;
      if (published.has(`${name}@${manifest.version}`)) return manifest.version;
      await uploadChanged((source) => {
        fs.cpSync(top, source, { recursive: true, filter: (path) => path !== join(top, 'node_modules') });
        fs.writeFileSync(join(source, 'package.json'), JSON.stringify(manifest));
      });
      return manifest.version;
    },

    /** Closes the port. `start` opens the same one again. */
    stop: () => listen(false),
    start: () => listen(true),

    async close() {
      child.kill();
      await exit;
      fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
