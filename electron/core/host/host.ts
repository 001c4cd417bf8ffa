import { dirname, join } from 'node:path';
import { lazy } from '#shared/lazy';
import { ActivityLog } from '#core/activity/activity-log';
import { History } from '#core/activity/history';
import { HermesFollower } from '#core/hermes/follower';
import { Auth } from '#core/auth/auth';
import { drain } from './drain';
import { GatewayAddress } from './gateway-address';
import { followFleet } from './follow-fleet';
import { Approvals } from '#core/call-path/approvals';
import { CallPath } from '#core/call-path/call-path';
import { Toolsets } from '#core/catalog/toolsets';
import { ClientSessions } from './client-sessions';
import { ConfigChoice } from './config-choice';
import type { ConfigSources } from '#core/config/load';
import { profileOf } from '#core/config/locate';
import type { LoadedConfig } from '#core/config/loaded-config';
import { ConfigStore } from '#core/config/store';
import { openConnection } from '#core/connections/open';
import { Agents } from '#core/agents/agents';
import { Gateway } from '#core/gateway/gateway';
import type { HostOptions, HostServices } from './host-services';
import { Allowances } from '#core/malware/allowances';
import { MalwareCheck } from '#core/malware/check';
import { CommandHolds } from '#core/malware/command-holds';
import { createAnswerer } from '#core/servers/answerer';
import { Projects } from '#core/projects/projects';
import { QuestionDesk } from '#core/questions/question-desk';
import { Registry } from '#core/registry/registry';
import { ModelStore } from '#core/sampling/model/model-store';
import { Sampler } from '#core/sampling/sampler';
import { Scrubber } from '#core/secrets/scrubber';
import { StoredSecrets } from '#core/secrets/stored-secrets';
import { Fleet } from '#core/servers/fleet';
import type { ServerServices } from '#core/servers/instance';
import { StartUp } from '#core/servers/start-up';
import { publishState } from './state/host-state';
import type { StateFeed } from './state/state-feed';
import { StorageNotices } from '#core/storage/notices';
import { SettingsStore } from '#core/storage/settings-store';
import { TrafficRecorder } from '#core/traffic/recorder';
import { PackageStore } from '#core/launch/store/store';
import { packageNamedBy } from '#core/servers/package-of';
import type { OtherApps } from './other-apps';

/** Builds and joins all parts, the same for the app, `serve` and a command. It connects nothing until `start`. */
export class Host {
  readonly scrubber = new Scrubber();
  readonly serverServices: ServerServices;
  readonly activity: ActivityLog;
  readonly history: History;
  readonly traffic: TrafficRecorder;
  readonly projects: Projects;
  readonly fleet: Fleet;
  readonly auth: Auth;
  readonly allowances: Allowances;
  readonly malware: MalwareCheck;
  readonly packages: PackageStore;
  readonly approvals: Approvals;
  readonly calls: CallPath;
  readonly models: ModelStore;
  readonly sampler: Sampler;
  readonly questions = new QuestionDesk();
  readonly registry: Registry;
  readonly agents: Agents;
  readonly gateway: Gateway;
  readonly clients: ClientSessions;
  readonly storageNotices: StorageNotices;
  readonly feed: StateFeed;

  readonly startUp = new StartUp();

  private readonly hermes = new HermesFollower(this);

  private constructor(
    readonly services: HostServices,
    readonly options: HostOptions,
    readonly settings: SettingsStore,
    readonly address: GatewayAddress,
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
      tokenFolder: () => join(dirname(profileOf(config.current.location)), 'mcp-tokens'),
      isHermesConnected: () => config.current.location.takenFrom !== undefined,
    }));
    const models = (this.models = new ModelStore({
      ...services,
      scrubber,
      block: () => config.current.model,
    }));
    const sampler = (this.sampler = new Sampler({ ...services, models, activity, scrubber }));
    const desk = options.mode === 'desktop' ? this.questions : null;
    const allowances = (this.allowances = new Allowances(services.home));
    this.malware = new MalwareCheck({
      baseUrl: env.TALARIA_OSV_URL,
      postJson: network.postJson,
      clock,
      allowances,
    });
    const traffic = (this.traffic = new TrafficRecorder({ clock, scrubber }));
    this.packages = new PackageStore({
      ...services,
      activity,
      resident: options.mode !== 'command',
      configured: () => this.fleet.all.map((server) => ({ server: server.id, ...packageNamedBy(server) })),
    });
    this.serverServices = {
      clock,
      version,
      activity,
      scrubber,
      traffic,
      home: services.home,
      answerer: createAnswerer({ clock, models, sampler, desk }),
      credentials: (server, entry) => auth.credentialsFor(server, entry),
      resident: options.mode !== 'command',
      connect: (connectOptions) => openConnection(services, connectOptions),
      launcher: services.launcher,
      env,
      userHome: services.userHome,
      packages: this.packages,
      sandbox: services.sandbox,
      configLocation: () => config.current.location,
      malware: this.malware,
      commandHolds: new CommandHolds(services.home),
      ownPorts: () => [Number(new URL(address.url).port || 80)],
      isTrusted: (project) => this.projects.configOf(project)?.trust === 'trusted',
    };
    const { resident } = this.serverServices;
    const projects = (this.projects = new Projects({
      ...services,
      sources,
      config,
      storedSecrets,
      resident,
    }));
    projects.changed.on(() =>
      scrubber.setSecrets(
        'projects',
        projects.all.flatMap(({ secrets }) => secrets),
      ),
    );
    const agents = (this.agents = new Agents(services.home, clock));
    const fleet = (this.fleet = new Fleet(
      this.serverServices,
      new Toolsets(services.home, () => agents.all),
    ));
    const approvals = (this.approvals = new Approvals(clock, scrubber, options.mode === 'desktop'));
    this.calls = new CallPath({ clock, fleet, activity, scrubber, approvals });
    const followProject = projects.follow.bind(projects);
    const serving = { ...services, fleet, calls: this.calls, agents, scrubber, followProject };
    this.gateway = new Gateway({ ...serving, allowsHost: (name) => address.allowsHost(name) });
    this.clients = new ClientSessions(serving);
    this.registry = new Registry(
      services.openRegistry,
      () => env.TALARIA_REGISTRY_URL || settings.current.registryUrl,
    );
    this.storageNotices = new StorageNotices(services.home);
    this.feed = publishState(this);
  }

  static async open(services: HostServices, options: HostOptions): Promise<Host> {
    const settings = new SettingsStore(services.home);
    const choice = new ConfigChoice(services, options, settings);
    const secrets = new StoredSecrets(services.keychain, services.home, services.clock);
    const address = new GatewayAddress(settings, options, services.addresses);
    const sources: ConfigSources = {
      ...services,
      storedSecret: (name) => (options.mode === 'command' ? secrets.get(name) : secrets.forStart(name)),
      gatewayPort: () => address.chosenPort,
      gatewayEndpoints: () => address.endpoints,
    };
    const config = await ConfigStore.open(await choice.locate(), sources, services.clock, services.aside);
    const host = new Host(services, options, settings, address, choice, sources, config, secrets);
    await host.agents.load();
    await host.projects.load();
    host.models.load();
    host.sampler.load();
    return host;
  }

  start(): void {
    const { activity, fleet, auth, settings, config } = this;
    const reconcileAuth = followFleet(auth, fleet);
    auth.happened.on((name, event, failure) => activity.record(name, { kind: 'auth', event, failure }));
    settings.changed.on(reconcileAuth);
    config.onChange(() => {
      this.applyConfig();
      reconcileAuth();
      this.hermes.follow();
    });
    this.storedSecrets.arrivedLate.on(() => void Promise.all([config.reload(), this.projects.load()]));
    this.agents.changed.on((name) => fleet.toolsets.learnAgent(name));
    fleet.reconciled.on(() => this.traffic.keepOnly((id) => fleet.entryOf(id) !== undefined));
    this.sampler.start();
    if (this.serverServices.resident) {
      config.watch();
      this.agents.watch();
      this.packages.tidyLater();
      this.hermes.follow();
    }
    this.projects.changed.on((project) => {
      fleet.reconcileProject(project, this.projects.configOf(project));
      reconcileAuth();
    });
    this.applyConfig();
    for (const project of this.projects.all) fleet.reconcileProject(project.path, project);
    reconcileAuth();
    this.startUp.watch(fleet, this.services.clock);
    if (this.serverServices.resident) this.storageNotices.watch();
  }

  async stop(): Promise<void> {
    this.startUp.stop();
    this.gateway.close();
    this.config.close();
    this.projects.close();
    this.storageNotices.close();
    await Promise.all([this.hermes.settled(), this.settings.settled()]);
    await Promise.all([this.fleet.stop(), this.packages.close(), this.agents.close(), this.registry.close()]);
    await this.sampler.stop();
    await this.auth.stop();
    await this.history.close();
  }

  drain(): Promise<void> {
    return drain(this.fleet, this.services.clock);
  }

  /** Loaded at first use: import and Connect bring a TOML parser, and most hosts never need them. */
  readonly apps = lazy(async (): Promise<OtherApps> => new (await import('./other-apps')).OtherApps(this));

  /** Reads the config because the user asked, and so also asks a keychain that has just refused. */
  async reload(): Promise<LoadedConfig> {
    this.storedSecrets.forgetFailures();
    await this.projects.load();
    return this.config.reload();
  }

  /** Moves to another config file if the settings now point at one. */
  async relocate(): Promise<void> {
    const location = await this.choice.locate();
    const { path, takenFrom } = this.config.current.location;
    if (location.path !== path || location.takenFrom !== takenFrom) await this.config.switchTo(location);
  }

  private applyConfig(): void {
    const loaded = this.config.current;
    this.scrubber.setSecrets('config', loaded.secrets);
    this.scrubber.setUnpinned(loaded.unpinned);
    this.fleet.reconcile(loaded);
  }
}
