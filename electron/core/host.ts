import { dirname, join } from 'node:path';
import type { ServerView } from '#shared/server';
import type { GatewayView, Slices } from '#shared/state';
import { ActivityLog } from './activity/activity-log';
import { History } from './activity/history';
import { Auth } from './auth/auth';
import { followFleet } from './auth/follow-fleet';
import { Approvals } from './calls/approvals';
import { CallPath } from './calls/call-path';
import { sleep, type Cancel } from './clock';
import { ConfigChoice } from './config-choice';
import type { ConfigSources } from './config/load';
import { ConfigStore } from './config/store';
import { openConnection } from './connections/open';
import type { Editing } from './editing/editing';
import { Agents } from './gateway/agents/agents';
import { Gateway } from './gateway/gateway';
import { agentViews } from './gateway/agents/views';
import type { HostOptions, HostServices } from './host-services';
import { MalwareCheck } from './malware/check';
import { createAnswerer } from './questions/answerer';
import { QuestionDesk } from './questions/question-desk';
import { ModelStore } from './sampling/model/model-store';
import { Sampler } from './sampling/sampler';
import { Scrubber } from './secrets/scrubber';
import { StoredSecrets } from './secrets/stored-secrets';
import { Fleet } from './servers/fleet';
import type { ServerServices } from './servers/managed-server';
import { viewOf, viewOfBroken } from './state/server-view';
import { StateFeed } from './state/state-feed';
import { SettingsStore } from './storage/settings-store';

const SETTLED_AFTER_MS = 120_000;
const DRAIN_POLL_MS = 50;

/** Everything that Talaria does, behind no particular face. It connects nothing until `start`. */
export class Host {
  readonly scrubber = new Scrubber();
  readonly serverServices: ServerServices;
  readonly activity: ActivityLog;
  readonly history: History;
  readonly fleet: Fleet;
  readonly auth: Auth;
  readonly approvals: Approvals;
  readonly calls: CallPath;
  readonly models: ModelStore;
  readonly sampler: Sampler;
  readonly questions = new QuestionDesk();
  readonly feed: StateFeed;
  readonly agents: Agents;
  readonly gateway: Gateway;

  private gatewayView: GatewayView = { state: 'off' };
  private settled = false;
  private cancelSettling: Cancel | undefined;
  private loadedAt = 0;
  private loadedEditing: Promise<Editing> | undefined;

  private constructor(
    readonly services: HostServices,
    readonly options: HostOptions,
    readonly settings: SettingsStore,
    readonly choice: ConfigChoice,
    readonly sources: ConfigSources,
    readonly config: ConfigStore,
    readonly storedSecrets: StoredSecrets,
  ) {
    const { clock, network, env, version } = services;
    const { scrubber } = this;
    const activity = (this.activity = new ActivityLog(clock, scrubber));
    const keepsPayloads = (): boolean => settings.current.keepPayloads;
    this.history = new History({ clock, store: services.historyStore, activity, scrubber, keepsPayloads });
    const auth = (this.auth = new Auth({
      ...services,
      scrubber,
      resident: options.mode !== 'command',
      language: () => settings.current.language,
      storeChoice: () => env.TALARIA_TOKEN_STORE || settings.current.tokenStore,
      tokenFolder: () => join(dirname(config.current.location.path), 'mcp-tokens'),
      isHermesConnected: () => false,
    }));
    const models = (this.models = new ModelStore({
      ...services,
      scrubber,
      block: () => config.current.model,
    }));
    const sampler = (this.sampler = new Sampler({ ...services, models, activity, scrubber }));
    const desk = options.mode === 'desktop' ? this.questions : null;
    this.serverServices = {
      clock,
      version,
      activity,
      scrubber,
      home: services.home,
      answerer: createAnswerer({ clock, models, sampler, desk }),
      credentials: (server, entry) => auth.credentialsFor(server, entry),
      resident: options.mode !== 'command',
      connect: (connectOptions) => openConnection(services, connectOptions),
      malware: new MalwareCheck({ baseUrl: env.TALARIA_OSV_URL, fetch: network.fetch, clock }),
    };
    const fleet = (this.fleet = new Fleet(this.serverServices));
    this.agents = new Agents(services.home, clock);
    const approvals = (this.approvals = new Approvals(clock, scrubber, options.mode === 'desktop'));
    this.calls = new CallPath({ clock, fleet, activity, scrubber, approvals });
    const { calls, agents } = this;
    this.gateway = new Gateway({
      clock,
      fleet,
      calls,
      agents,
      scrubber,
      version,
      toolsets: () => config.current.toolsets,
    });
    this.feed = new StateFeed(clock, { slices: () => this.slices(), server: (name) => this.view(name) });
  }

  static async open(services: HostServices, options: HostOptions): Promise<Host> {
    const settings = await SettingsStore.open(services.home);
    const choice = new ConfigChoice(services, options, settings);
    const secrets = new StoredSecrets(services.keychain, services.home, services.clock);
    const sources: ConfigSources = {
      ...services,
      storedSecret: (name) => (options.mode === 'command' ? secrets.get(name) : secrets.forStart(name)),
      gatewayPort: () => options.portFlag ?? settings.current.port,
    };
    const config = await ConfigStore.open(await choice.locate(), sources, services.clock);
    const host = new Host(services, options, settings, choice, sources, config, secrets);
    await host.agents.load();
    await Promise.all([host.models.load(), host.sampler.load()]);
    return host;
  }

  /** Where the gateway listens, or where it will when a host runs. */
  get gatewayUrl(): string {
    return this.gatewayView.state === 'listening'
      ? this.gatewayView.url
      : `http://127.0.0.1:${this.sources.gatewayPort()}/mcp`;
  }

  start(): void {
    const { activity, fleet, feed, settings, config } = this;
    activity.recorded.on((event) => feed.happened(event));
    this.history.changed.on(() => feed.sliceChanged('history'));
    this.approvals.changed.on(() => feed.sliceChanged('approvals'));
    settings.changed.on(() => feed.sliceChanged('settings'));
    fleet.serverChanged.on((name) => {
      feed.serverChanged(name);
      if (!this.settled) this.settleIfAtRest();
    });
    fleet.catalogChanged.on(() => {
      feed.sliceChanged('catalog');
      feed.sliceChanged('agents');
      // One server's new tool can take a name from any other.
      for (const name of config.current.entries.keys()) feed.serverChanged(name);
    });
    this.models.changed.on(() => feed.sliceChanged('model'));
    this.questions.changed.on(() => feed.sliceChanged('questions'));
    this.sampler.changed.on((name) => feed.serverChanged(name));
    this.sampler.start();
    this.auth.changed.on((name) => feed.serverChanged(name));
    this.auth.happened.on((name, event, failure) => activity.record(name, { kind: 'auth', event, failure }));
    const reconcileAuth = followFleet(this.auth, fleet);
    settings.changed.on(reconcileAuth);
    config.onChange(() => {
      this.applyConfig();
      reconcileAuth();
    });
    for (const change of [this.agents.changed, this.agents.lastCalls.changed])
      change.on(() => feed.sliceChanged('agents'));
    this.storedSecrets.arrivedLate.on(() => void config.reload());
    if (this.serverServices.resident) config.watch();
    if (this.serverServices.resident) this.agents.watch();
    this.applyConfig();
    this.cancelSettling = this.services.clock.after(SETTLED_AFTER_MS, () => this.settle());
    this.settleIfAtRest();
  }

  async stop(): Promise<void> {
    this.cancelSettling?.();
    this.gateway.close();
    this.config.close();
    await this.agents.close();
    await this.fleet.stop();
    await this.sampler.stop();
    await this.auth.stop();
    await this.history.close();
  }

  /** Resolves when the calls that are running or waiting now have ended. Later ones do not hold it up. */
  async drain(): Promise<void> {
    const pending = this.fleet.all.flatMap(({ links }) => links).flatMap(({ queue }) => queue.all);
    while (pending.some((call) => !call.hasEnded)) await sleep(this.services.clock, DRAIN_POLL_MS);
  }

  editing(): Promise<Editing> {
    return (this.loadedEditing ??= import('./editing/editing').then(({ createEditing }) =>
      createEditing(this),
    ));
  }

  /** Moves to another config file if the settings now point at one. */
  async relocate(): Promise<void> {
    const location = await this.choice.locate();
    if (location.path !== this.config.current.location.path) await this.config.switchTo(location);
  }

  setGateway(view: GatewayView): void {
    this.gatewayView = view;
    this.feed.sliceChanged('gateway');
  }

  view(name: string): ServerView | undefined {
    const server = this.fleet.find(name);
    if (server) return viewOf(server, this);
    const entry = this.config.current.entries.get(name);
    return entry && 'problem' in entry ? viewOfBroken(name, entry.problem, this.loadedAt) : undefined;
  }

  slices(): Slices {
    const { version, pid, home } = this.services;
    const { location, exists, version: textVersion, parses, problems, entries } = this.config.current;
    const { hermesPath } = this.choice;
    const { exposed } = this.fleet.catalog;
    const tokens = exposed.reduce((sum, tool) => sum + tool.tokens, 0);
    return {
      host: { version, pid, home, desktop: this.options.mode === 'desktop', settled: this.settled },
      settings: this.settings.current,
      model: this.models.view,
      questions: this.questions.waiting,
      approvals: this.approvals.view,
      config: {
        ...location,
        exists,
        version: textVersion,
        parses,
        problems,
        hermesPath: hermesPath === location.path ? null : hermesPath,
      },
      gateway: this.gatewayView,
      history: this.history.view,
      catalog: { revision: this.fleet.revision, tools: exposed.length, tokens },
      serverNames: [...entries.keys()],
      agents: agentViews(this.agents, this.fleet.catalog, [...entries.keys()]),
    };
  }

  private applyConfig(): void {
    const loaded = this.config.current;
    this.loadedAt = this.services.clock.now();
    this.scrubber.setSecrets('config', loaded.secrets);
    this.fleet.reconcile(loaded);
    this.feed.sliceChanged('config');
    this.feed.sliceChanged('model');
    this.feed.sliceChanged('serverNames');
  }

  private settleIfAtRest(): void {
    if (this.cancelSettling && !this.fleet.all.some(({ status }) => status.state === 'connecting'))
      this.settle();
  }

  private settle(): void {
    this.settled = true;
    this.cancelSettling?.();
    this.feed.sliceChanged('host');
  }
}
