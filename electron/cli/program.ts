import { CommanderError } from '@commander-js/extra-typings';
import { messageOf } from '#shared/errors';
import { addAgentCommands } from './agent-commands';
import { addAskCommand } from './ask-command';
import { addAuthCommands } from './auth-commands';
import { addBridgeCommands } from './bridge-commands';
import { addCatalogCommands } from './catalog-commands';
import { createProgram } from './command';
import { addConfigCommands } from './config-commands';
import { addConnectCommands } from './connect-commands';
import { addHistoryCommands } from './history-commands';
import { addEditCommands } from './edit-commands';
import { addHostCommands } from './host-commands';
import { addImportCommand } from './import-command';
import { addInstallCommand } from './install-command';
import { warn } from './output';
import { addPermissionCommands } from './permission-commands';
import { addProjectCommands } from './project-commands';
import { addSearchCommand } from './search-command';
import { addSecretCommands } from './secret-commands';
import { addServerCommands } from './server-commands';
import { addTrafficCommand } from './traffic-command';
import { addUpdateCommands } from './update-commands';

const WRONG_USAGE = 2;

/** Runs one command line, and returns its exit status. */
export async function run(argv: string[]): Promise<number> {
  const program = createProgram();
  addHostCommands(program);
  addServerCommands(program);
  addCatalogCommands(program);
  addPermissionCommands(program);
  addConfigCommands(program);
  addHistoryCommands(program);
  addTrafficCommand(program);
  addEditCommands(program);
  addImportCommand(program);
  addInstallCommand(program);
  addSearchCommand(program);
  addUpdateCommands(program);
  addProjectCommands(program);
  addSecretCommands(program);
  addAgentCommands(program);
  addBridgeCommands(program);
  addConnectCommands(program);
  addAuthCommands(program);
  addAskCommand(program);

  try {
    await program.parseAsync(argv, { from: 'node' });
    return Number(process.exitCode ?? 0);
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
    warn(`talaria: ${messageOf(error)}`);
    return 1;
  }
}
