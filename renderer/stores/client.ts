import { HostClient } from '#shared/contract/client';
import type { ClientPort } from '#shared/contract/port';

declare global {
  interface Window {
    talaria: ClientPort;
  }
}

export const client = new HostClient(window.talaria);
