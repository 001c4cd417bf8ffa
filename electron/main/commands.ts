import { app, dialog } from 'electron';
import type { Invitation } from '#shared/auth';
import type { HostClient } from '#shared/contract/client';
import { messageOf } from '#shared/errors';
import type { Route } from '#shared/routes';
import type { PanelWindow } from './panel-window';

/** What a menu item or a notification does. It is data, so that menus can be compared and tested. */
export type DesktopCommand =
  | { type: 'open'; route?: Route }
  | { type: 'sign-in' | 'cancel-sign-in' | 'sign-out'; name: string }
  | { type: 'start' | 'restart' | 'stop'; name: string }
  | { type: 'switch'; name: string; on: boolean }
  | { type: 'reset-breaker'; name: string }
  | { type: 'allow-host'; name: string; rule: string }
  | { type: 'reload' | 'open-config' | 'quit' };

export type RunCommand = (command: DesktopCommand) => void;

export function commandRunner(client: HostClient, panel: PanelWindow): RunCommand {
  async function run(command: DesktopCommand): Promise<unknown> {
    switch (command.type) {
      case 'open':
        return panel.show(command.route);
      case 'start':
      case 'restart':
        return client.call('servers.restart', { name: command.name });
      case 'stop':
        return client.call('servers.stop', { name: command.name });
      case 'switch':
        return client.call('config.edit', {
          operations: [{ op: 'set', server: command.name, path: ['enabled'], value: command.on }],
        });
      case 'reset-breaker':
        return client.call('servers.resetBreaker', { name: command.name });
      case 'allow-host':
        return client.call('sandbox.allow', { name: command.name, hosts: [command.rule] });
      case 'sign-in': {
        const { name } = command;
        const overview = { page: 'server', name, tab: 'overview' } as const;
        // A code to enter is shown on the server's page.
        const onProgress = ({ code }: Invitation): void => void (code !== null && panel.show(overview));
        const failure = await client.call('auth.signIn', { name }, { onProgress });
        // The server's page says why it failed, and what to do next.
        if (!failure || ['sign-in-cancelled', 'sign-in-timeout'].includes(failure.cause)) return undefined;
        return panel.show(overview);
      }
      case 'cancel-sign-in':
        return client.call('auth.cancel', { name: command.name });
      case 'sign-out':
        return client.call('auth.signOut', { name: command.name });
      case 'reload':
        return client.call('config.reload', {});
      case 'open-config':
        return client.call('desktop.openConfig', {});
      case 'quit':
        app.quit();
        return undefined;
    }
  }
  return (command) =>
    void run(command).catch((error: unknown) =>
      dialog.showMessageBox({ type: 'error', title: app.name, message: messageOf(error) }),
    );
}
