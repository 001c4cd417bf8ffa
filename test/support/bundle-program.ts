import { mkdtemp, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { build } from 'vite';

/** Bundles a TypeScript fixture as the product is bundled, and gives the file that Node can run. */
export async function bundleProgram(entry) {
  const outDir = await mkdtemp(join(tmpdir(), 'bundle-'));
  const file = `${basename(entry, '.ts')}.mjs`;
  await build({
    configFile: false,
    logLevel: 'error',
    ssr: { noExternal: true },
    build: { ssr: entry, outDir, emptyOutDir: false, rolldownOptions: { output: { entryFileNames: file } } },
  });
  // Native libraries stay outside a bundle.
  await symlink(resolve('node_modules'), join(outDir, 'node_modules'), 'junction');
  return join(outDir, file);
}
