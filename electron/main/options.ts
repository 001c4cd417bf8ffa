import { parseArgs } from 'node:util';

export interface DesktopOptions {
  hidden: boolean;
  demo: boolean;
  /** The `talaria` command is waiting in a terminal, and the app ends when it does. */
  attached: boolean;
  config?: string;
  port?: number;
}

/** Chromium's switches arrive in the same list, so unknown ones are passed over. */
export function readOptions(args: string[]): DesktopOptions {
  const options = { config: { type: 'string' }, port: { type: 'string' } } as const;
  const { hidden, demo, attached, config, port } = parseArgs({ args, options, strict: false }).values;
  return {
    hidden: hidden === true,
    demo: demo === true,
    attached: attached === true,
    config: typeof config === 'string' ? config : undefined,
    port: typeof port === 'string' ? Number(port) : undefined,
  };
}

/** The same app again, in the tray, with no terminal waiting for it. */
export const relaunchArguments = (): string[] => [
  ...process.argv.slice(1).filter((word) => word !== '--attached'),
  '--hidden',
];
