import { chmod, cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';

/** npm sets this mode when it installs the package, but nothing does in a checkout. */
const executableCommand = {
  name: 'executable-command',
  writeBundle: ({ dir }) => chmod(join(dir, 'cli.js'), 0o755),
};

/** Node loads CommonJS a fifth sooner than ES modules, and every command and bridge pays for its start. */
const commonJs = {
  name: 'common-js',
  writeBundle: ({ dir }) => writeFile(join(dir, 'package.json'), '{ "type": "commonjs" }\n'),
};

const icons = {
  name: 'icons',
  writeBundle: ({ dir }) => cp('build/icons/png', join(dir, '../icons'), { recursive: true }),
};

/** The sandbox library's own program for Linux, for every processor, where the library looks for it. */
const seccomp = {
  name: 'seccomp',
  writeBundle: ({ dir }) =>
    cp('node_modules/@anthropic-ai/sandbox-runtime/vendor/seccomp', join(dir, 'vendor/seccomp'), {
      recursive: true,
      filter: (path) => !path.endsWith('.ts'),
    }),
};

/** The sandbox's proxy needs this only to open TLS, which Talaria never asks of it. It is most of the proxy's size. */
const withoutForge = {
  name: 'without-forge',
  enforce: 'pre',
  resolveId: (id) => (id === 'node-forge' ? '\0no-forge' : null),
  load: (id) => (id === '\0no-forge' ? 'export default { asn1: {}, pki: {} };' : null),
};

/** The licences of the libraries in a bundle, written beside it. */
const license = { fileName: 'THIRD-PARTY-LICENSES.md' };

// The app and the command share their chunks, so both are built for the oldest Node that runs the command.
// Only the packages under `dependencies`, which hold native code, stay outside the bundle.
const main = {
  plugins: [executableCommand, commonJs, icons, seccomp, withoutForge],
  build: {
    target: 'node20.19',
    license,
    rolldownOptions: {
      input: {
        desktop: 'electron/main/index.ts',
        cli: 'electron/cli/index.ts',
        'registry-worker': 'electron/node/registry/registry-worker.ts',
        'text-worker': 'electron/node/host/text-worker.ts',
      },
      // Chunks lie beside the entries, so `import.meta.dirname` is the same folder in every module.
      output: { format: 'cjs', entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
    },
  },
};

const preload = {
  build: {
    rolldownOptions: {
      input: 'electron/preload/index.ts',
      // A sandboxed preload cannot be an ES module.
      output: { format: 'cjs', entryFileNames: 'index.cjs' },
    },
  },
};

const renderer = {
  root: 'renderer',
  plugins: [react()],
  build: {
    target: 'chrome146',
    minify: true,
    license,
    // The default limit is meant for a download, and the window reads its files from disk.
    chunkSizeWarningLimit: 2000,
    rolldownOptions: { input: 'renderer/index.html' },
  },
};

export default defineConfig(({ mode }) => (mode === 'host' ? { main } : { main, preload, renderer }));
