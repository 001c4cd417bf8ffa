import { join } from 'node:path';
import type { Launch } from '#shared/agents';
import { findInstallation, type ProcessFacts } from './installation';

/** Where the launcher lies, seen from app.asar. Windows has one too, but only a shell can run a `.cmd`. */
const LAUNCHERS: Partial<Record<NodeJS.Platform, string>> = {
  linux: '../../talaria',
  darwin: '../bin/talaria',
};

/** How to run `talaria` with a bare PATH, now and after an upgrade. */
export function ownCommand(facts: ProcessFacts = process, installation = findInstallation(facts)): Launch {
  if (installation.kind === 'appimage') return { command: installation.image, args: [], env: {} };
  const launcher = LAUNCHERS[facts.platform];
  if (installation.kind === 'packaged' && launcher)
    return { command: join(installation.folder, launcher), args: [], env: {} };
  const args = [join(installation.folder, 'out/main/cli.js')];
  return installation.kind === 'node' && installation.node
    ? { command: installation.node, args, env: {} }
    : { command: facts.execPath, args, env: { ELECTRON_RUN_AS_NODE: '1' } };
}
