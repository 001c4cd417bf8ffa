import { contextBridge, ipcRenderer } from 'electron';
import type { ClientPort, HostMessage } from '#shared/contract/port';
import { CHANNELS } from './channels';

const port: ClientPort = {
  send: (message) => ipcRenderer.send(CHANNELS.toHost, message),
  onMessage: (listener) => {
    ipcRenderer.on(CHANNELS.toPanel, (_event, message: HostMessage) => listener(message));
  },
};

contextBridge.exposeInMainWorld('talaria', port);
