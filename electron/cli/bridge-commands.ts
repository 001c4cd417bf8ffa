import type { Program } from './command';
import { startDetachedHost } from './detached-host';

export function addBridgeCommands(program: Program): void {
  // A well-formed `talaria stdio` never gets here (see index.ts). This gives it help and usage errors.
  program
    .command('stdio')
    .description('serve the gateway on stdin and stdout, starting Talaria if need be')
    .option('--agent <name>', 'with this agent’s toolsets and mode')
    .option('--server <name>', 'one server, under its original names')
    .option('--project <folder>', 'where the agent works, if not in the working folder')
    .action(async (options) => {
      const { runBridge } = await import('./bridge/run');
      process.exitCode = await runBridge({ ...options, config: program.opts().config });
    });

  program
    .command('start-host', { hidden: true })
    .description('start a host that outlives this command, unless one runs')
    .option('--port <number>', 'the gateway’s port', Number)
    .action(async ({ port }) => {
      await startDetachedHost({ config: program.opts().config, port });
    });
}
