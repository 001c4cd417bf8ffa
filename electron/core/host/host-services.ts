import type { HistoryStore } from '#core/activity/history-store';
import type { Launch } from '#shared/agents';
import type { Message } from '#shared/message';
import type { RemoteChoice } from '#shared/remote-access';
import type { Browser } from '#core/auth/auth';
import type { Aside } from '#core/base/aside';
import type { Clock } from '#core/base/clock';
import type { ConfigSources } from '#core/config/load';
import type { Launcher } from '#core/connections/launcher';
import type { Sandbox } from '#core/connections/sandbox';
import type { Network } from '#core/base/network';
import type { RegistryIndex } from '#core/registry/registry';
import type { Keychain } from '#core/secrets/keychain';

/** All that the host needs from the machine. Tests pass their own. */
export interface HostServices extends Omit<
  ConfigSources,
  'gatewayPort' | 'gatewayEndpoints' | 'storedSecret'
> {
  clock: Clock;
  aside: Aside;
  launcher: Launcher;
  sandbox: Sandbox;
  network: Network;
  /** The IP addresses that the machine has now. */
  addresses: () => string[];
  /** Why the gateway could not listen on a port of loopback, if it could not. */
  whyNotPort: (port: number) => Promise<Message | null>;
  historyStore: HistoryStore;
  openRegistry: (source: string) => Promise<RegistryIndex>;
  /** The bytes that each of these processes uses, together with all it started. */
  memoryOfTrees: (pids: number[]) => Promise<Map<number, number>>;
  keychain: Keychain;
  browser?: Browser;
  version: string;
  /** Whether an upgrade has replaced the files that this process runs from. */
  wasReplaced: () => boolean;
  pid: number;
  /** How another app runs `talaria` for this home. */
  talariaCommand: () => Launch;
  setStartAtLogin: (on: boolean) => Promise<void>;
  platform: NodeJS.Platform;
}

export interface HostOptions {
  /** A `command` host lives for one command: it connects only what is asked for, never retries and watches nothing. */
  mode: 'desktop' | 'serve' | 'command';
  /** `--config`. */
  configFlag?: string;
  /** `--port`. */
  portFlag?: number;
  /** `--listen` and `--allow-host`, which add to the settings. */
  remoteFlags?: RemoteChoice;
  /** Start with the reference servers in place of the user's. */
  samples?: boolean;
}
