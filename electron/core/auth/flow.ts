import type { Invitation } from '#shared/auth';
import type { OAuthSettings } from '#shared/config';
import type { Failure } from '#shared/failure';
import type { Message } from '#shared/message';
import type { Settings } from '#shared/settings';
import type { Scrubber } from '#core/secrets/scrubber';
import type { AuthProvider } from './provider';
import type { ProviderServices } from './provider-fetch';
import type { RegisteredClient, Tokens } from './stored-grant';

export interface SignInServices extends ProviderServices {
  scrubber: Scrubber;
  language: () => Settings['language'];
}

/** What a sign-in gives its flow. */
export interface Trip {
  services: SignInServices;
  server: string;
  /** The entry's settings as the user has them. */
  oauth: OAuthSettings;
  provider: AuthProvider;
  scopes: string[];
  /** The client of the last sign-in at this provider. */
  registered: RegisteredClient | null;
  /** Aborts when the sign-in ends, however it does. */
  signal: AbortSignal;
  outcome: Promise<Failure | null>;
  onSecrets: (values: string[]) => void;
  /** An answer was refused that may well have been the provider's. The sign-in goes on waiting. */
  onRefusal: (cause: Failure) => void;
}

/** One way to get the user's consent, once there is a page to send them to. */
export interface Flow {
  client: RegisteredClient;
  page: Omit<Invitation, 'deadline'>;
  /** How long the page is good for. */
  seconds: number;
  /** Waits for the user, calls `onConsent` once they have answered, and gets the tokens. */
  finish: (onConsent: () => void) => Promise<Tokens>;
  /** Takes the query of a redirect, or says why not. */
  accept: (query: URLSearchParams) => Message | null;
}
