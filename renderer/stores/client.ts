import { z } from 'zod';
import { HostClient } from '#shared/contract/client';
import type { ClientPort } from '#shared/contract/port';

declare global {
  interface Window {
    talaria: ClientPort;
  }
}

// The content security policy forbids the code that zod would otherwise generate.
z.config({ jitless: true });

export const client = new HostClient(window.talaria);
