import { didYouMean, parsePort, type Program } from './command';
import { openApp } from './open-app';
import { warn } from './output';
import type { ServeOptions } from './serve';

const PORT_HELP = 'the gateway’s port; 0 picks a free one';
const DEMO_HELP = 'run the reference servers in a throwaway home';

const collect = (value: string, earlier: string[] | undefined): string[] => [...(earlier ?? []), value];

/** Loaded late, because it brings the whole host, and most commands only talk to one. */
async function serve(options: ServeOptions): Promise<void> {
  await (await import('./serve')).serve(options);
}

export function addHostCommands(program: Program): void {
  program
    .command('open', { isDefault: true })
    .description('open the app (what “talaria” alone does)')
    .option('--hidden', 'start in the tray, with no window')
    .option('--demo', DEMO_HELP)
    .option('--port <number>', PORT_HELP, parsePort)
    .allowExcessArguments()
    .action(async ({ hidden = false, demo = false, port }, command) => {
      const [unknown] = command.args;
      const names = program.commands.map((known) => known.name());
      if (unknown !== undefined)
        command.error(`error: unknown command '${unknown}'.${didYouMean(unknown, names)}`);
      const common = program.opts();
      const outcome = await openApp({ hidden, demo, port, config: common.config });
      if (outcome.opened) {
        process.exitCode = outcome.exitCode;
        return;
      }
      warn(outcome.reason.message);
      await serve({ ...common, demo, port });
    });

  program
    .command('serve')
    .description('run the host with no window')
    .option('--port <number>', PORT_HELP, parsePort)
    .option('--listen <address>', 'also listen on this IP address, or ADDRESS:PORT; not encrypted', collect)
    .option('--allow-host <name>', 'also answer to this host name', collect)
    .option('--demo', DEMO_HELP)
    .action((options) => serve({ ...program.opts(), ...options }));
}
