import type { WebContents } from 'electron';
import type { RunningHost } from '#node/host/start-host';
import type { HostMessage, HostPort } from '#shared/contract/port';
import { CHANNELS } from '../preload/channels';
import { PANEL_ORIGIN } from './panel-session';

/** Gives each page that `contents` loads a port of its own, so that a reload cancels the old page's calls. */
export function connectPanel(contents: WebContents, host: Promise<RunningHost>): void {
  let port: Promise<HostPort> | undefined;
  const reply = (message: HostMessage): void => {
    if (!contents.isDestroyed()) contents.send(CHANNELS.toPanel, message);
  };
  const disconnect = (): void => {
    void port?.then((open) => open.close());
    port = undefined;
  };

  contents.ipc.on(CHANNELS.toHost, ({ senderFrame }, message: unknown) => {
    if (senderFrame !== contents.mainFrame || senderFrame.origin !== PANEL_ORIGIN) return;
    port ??= host.then((started) => started.connect(reply, 'panel'));
    void port.then((open) => open.receive(message));
  });
  contents.on('did-navigate', disconnect);
  contents.on('render-process-gone', disconnect);
  contents.on('destroyed', disconnect);
}
