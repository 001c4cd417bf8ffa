import type { AuthEvent, AuthView, Revocation, SignInFlow } from '#shared/auth';
import type { RemoteEndpoint, ServerConfig } from '#shared/config';
import { TalariaError } from '#shared/errors';
import { failure, FailureError, type Failure } from '#shared/failure';
import { say } from '#shared/message';
import { scrubFailure } from '#core/activity/scrub-event';
import type { Credentials } from '#core/connections/connection';
import { Emitter } from '#core/base/emitter';
import type { Keychain } from '#core/secrets/keychain';
import { Account } from './account';
import { credentialsOf } from './credentials';
import { deleteTokenFiles, FileStore } from './file-store';
import { accountOf, keychainStore } from './keychain-store';
import { KnownSignIns } from './known-sign-ins';
import type { SignInServices } from './flow';
import type { SignIn } from './sign-in';
import type { TokenStore } from './stored-grant';

/** Lets the browser open unasked for one server at a time. */
class OfferLine {
  private last: Promise<boolean> | undefined;

  /** Runs `offer` after those before it. Once the user lets one go (`false`), the rest wait for a click. */
  join(offer: () => Promise<boolean>): void {
    const turn = (this.last ?? Promise.resolve(true)).then((goesOn) => goesOn && offer()).catch(() => false);
    this.last = turn;
    void turn.then(() => {
      if (this.last === turn) this.last = undefined;
    });
  }
}

/** Only the desktop app has one. */
export interface Browser {
  open: (url: string) => Promise<void>;
  /** Also `true` while the window is still opening. */
  isWindowOpen: () => boolean;
}

export interface AuthServices extends SignInServices {
  home: string;
  keychain: Keychain;
  browser?: Browser;
  /** `false` for a command that runs once, and watches nothing. */
  resident: boolean;
  /** The setting, or whatever `TALARIA_TOKEN_STORE` says in its place. */
  storeChoice: () => string;
  /** The `mcp-tokens` folder of the file store. */
  tokenFolder: () => string;
  /** Hermes then reaches its servers through Talaria, and has no use for its own tokens. */
  isHermesConnected: () => boolean;
}

export const usesOAuth = (
  config: ServerConfig,
): config is ServerConfig & RemoteEndpoint & { auth: 'oauth' } =>
  config.transport !== 'stdio' && config.auth === 'oauth';

const idOf = (server: string, { url }: RemoteEndpoint): string => accountOf(server, url);

/** Every server's sign-in. Tokens are bound to a name and a URL, so an edited URL starts signed out. */
export class Auth {
  readonly changed = new Emitter<[server: string]>();
  /** The user signed in or out, so the server's connection is out of date. */
  readonly accessChanged = new Emitter<[server: string]>();
  readonly happened = new Emitter<[server: string, event: AuthEvent, failure: Failure | null]>();

  private readonly accounts = new Map<string, Account>();
  private readonly closing = new Set<Promise<void>>();
  private readonly known: KnownSignIns;
  private readonly offers = new OfferLine();
  private readonly considered = new WeakSet<Account>();
  private isStopped = false;

  constructor(private readonly services: AuthServices) {
    this.known = new KnownSignIns(services);
  }

  /** Changes when tokens would be looked for elsewhere. */
  get storeId(): string {
    const choice = this.services.storeChoice();
    return choice === 'file' ? `file:${this.services.tokenFolder()}` : choice;
  }

  credentialsFor(server: string, config: ServerConfig): Credentials | undefined {
    return usesOAuth(config) ? credentialsOf(this.account(server, config).grant, config) : undefined;
  }

  view(server: string, config: ServerConfig): AuthView | null {
    if (!usesOAuth(config)) return null;
    const { view } = this.account(server, config);
    return {
      ...view,
      canMoveFromHermes: this.hermesStore(server, config) !== null,
      failure: view.failure && scrubFailure(this.services.scrubber, view.failure),
    };
  }

  pending(server: string, endpoint: RemoteEndpoint): SignIn | undefined {
    return this.account(server, endpoint).pending;
  }

  signIn(
    server: string,
    endpoint: RemoteEndpoint,
    { browser, flow = endpoint.oauth.flow }: { browser: boolean; flow?: SignInFlow },
  ): SignIn {
    void this.known.note(idOf(server, endpoint));
    const signIn = this.account(server, endpoint).signIn(endpoint, flow);
    // If no browser opens, the address is still there to copy. A code is for a browser elsewhere.
    if (browser && signIn.flow === 'browser')
      signIn.invitation.then((page) => page && this.services.browser?.open(page.url)).catch(() => undefined);
    return signIn;
  }

  /** For a server that just asked for a sign-in: opens the browser if this is its first connection ever. */
  offer(server: string, endpoint: RemoteEndpoint, isStillNeeded: () => boolean): void {
    const account = this.account(server, endpoint);
    const isUserThere = (): boolean => this.services.browser?.isWindowOpen() ?? false;
    if (this.considered.has(account)) return;
    this.considered.add(account);
    if (!isUserThere() || endpoint.oauth.flow === 'device') return;
    this.offers.join(async () => {
      const isFirst = await this.known.note(idOf(server, endpoint));
      const isCurrent = this.accounts.get(this.keyOf(server, endpoint)) === account;
      if (!isFirst || !isCurrent || !isStillNeeded() || this.hermesStore(server, endpoint)) return true;
      return isUserThere() && !(await this.signIn(server, endpoint, { browser: true }).outcome);
    });
  }

  cancel(server: string, endpoint: RemoteEndpoint): Promise<void> {
    return this.account(server, endpoint).cancel();
  }

  signOut(server: string, endpoint: RemoteEndpoint): Promise<Revocation> {
    return this.account(server, endpoint).signOut(endpoint);
  }

  /** Deletes the tokens of a server that is not among `configured`. Returns whether Talaria knew of any. */
  forget(server: string, configured: string[]): Promise<boolean> {
    const { storeChoice, tokenFolder } = this.services;
    return storeChoice() === 'file'
      ? deleteTokenFiles(tokenFolder(), server, configured)
      : this.known.forget(server);
  }

  async moveFromHermes(server: string, endpoint: RemoteEndpoint): Promise<void> {
    const account = this.account(server, endpoint);
    await account.cancel();
    await account.grant.vault.reread();
    const source = this.hermesStore(server, endpoint);
    if (!source) throw new TalariaError('conflict', say('auth:nothingToMove', { server }));
    await account.moveFrom(source);
  }

  /** Lets go of every account but those of `servers`. The others' tokens stay stored for a while, so that an undo finds them. */
  keepOnly(servers: [name: string, config: ServerConfig][]): void {
    const remote = servers.flatMap(([name, config]) => (usesOAuth(config) ? { name, config } : []));
    const kept = new Set(remote.map(({ name, config }) => this.keyOf(name, config)));
    // An entry gets `auth: oauth` only after its first sign-in, which an edit elsewhere must not end.
    for (const [name, config] of servers)
      if (config.transport !== 'stdio' && this.accounts.get(this.keyOf(name, config))?.pending)
        kept.add(this.keyOf(name, config));
    // The token files are Hermes's too, and never expire. A locked keychain is tried again next time.
    if (this.services.resident && !this.isStopped && this.storeId === 'keychain')
      this.known.sweep(remote.map(({ name, config }) => idOf(name, config))).catch(() => undefined);
    for (const [key, account] of this.accounts) {
      if (kept.has(key)) continue;
      this.accounts.delete(key);
      const closed = account.close().finally(() => this.closing.delete(closed));
      this.closing.add(closed);
    }
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.keepOnly([]);
    await Promise.all(this.closing);
    await this.known.settled;
  }

  private keyOf(server: string, endpoint: RemoteEndpoint): string {
    return `${idOf(server, endpoint)} ${this.storeId}`;
  }

  private account(server: string, endpoint: RemoteEndpoint): Account {
    const key = this.keyOf(server, endpoint);
    const known = this.accounts.get(key);
    if (known) return known;
    const account: Account = new Account(this.services, server, this.storeFor(server, endpoint), {
      onChange: () => {
        if (account.grant.vault.held?.tokens) void this.known.note(idOf(server, endpoint));
        this.changed.emit(server);
      },
      onAccessChange: () => {
        if (this.accounts.get(key) === account && !this.isStopped) this.accessChanged.emit(server);
      },
      onEvent: (event, cause) => this.happened.emit(server, event, cause),
      onSecrets: (values) => this.services.scrubber.setSecrets(`oauth ${key}`, values),
    });
    this.accounts.set(key, account);
    if (this.services.resident && !this.isStopped) account.watch();
    return account;
  }

  private storeFor(server: string, { url }: RemoteEndpoint): TokenStore {
    const { services } = this;
    const choice = services.storeChoice();
    if (choice === 'keychain') return keychainStore(services, server, url);
    if (choice === 'file') return new FileStore(services.clock, services.tokenFolder(), server, url);
    const refuse = (): Promise<never> =>
      Promise.reject(new FailureError(failure('unknown-token-store', { choice })));
    return { kind: 'keychain', read: refuse, write: refuse, locked: refuse };
  }

  /** Hermes's files for this server, when they could take the place of a sign-in. */
  private hermesStore(server: string, endpoint: RemoteEndpoint): FileStore | null {
    const { clock, tokenFolder, isHermesConnected } = this.services;
    const { store, held } = this.account(server, endpoint).grant.vault;
    if (store.kind !== 'keychain' || held?.tokens !== null || !isHermesConnected()) return null;
    const files = new FileStore(clock, tokenFolder(), server, endpoint.url);
    return files.hasTokens ? files : null;
  }
}
