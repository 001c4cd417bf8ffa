import { endpointsOf, joinChoices, planRemote, viewOfRemote, type RemoteChoice } from '#shared/remote-access';
import type { GatewayView } from '#shared/state';
import { Emitter } from '#core/base/emitter';
import type { SettingsStore } from '#core/storage/settings-store';
import type { HostOptions } from './host-services';

/** Where the gateway listens, or where it will when a host runs. */
export class GatewayAddress {
  readonly changed = new Emitter();
  view: GatewayView = { state: 'off' };

  constructor(
    private readonly settings: SettingsStore,
    private readonly options: HostOptions,
    private readonly addresses: () => string[],
  ) {}

  get chosenPort(): number {
    return this.options.portFlag ?? this.settings.current.port;
  }

  get remoteChoice(): RemoteChoice {
    return joinChoices(this.settings.current, this.options.remoteFlags);
  }

  get url(): string {
    return this.view.state === 'listening' ? this.view.url : `http://127.0.0.1:${this.chosenPort}/mcp`;
  }

  /** For agents on other machines. */
  get remoteUrls(): string[] {
    const { view, remoteChoice, chosenPort } = this;
    if (view.state === 'listening') return view.remote?.urls ?? [];
    return viewOfRemote(planRemote(remoteChoice, chosenPort, this.addresses), chosenPort).urls;
  }

  /** Every address at which an entry would reach Talaria itself. */
  get endpoints(): ReturnType<typeof endpointsOf> {
    return endpointsOf(this.remoteChoice, this.chosenPort, this.addresses);
  }

  allowsHost(name: string): boolean {
    return this.view.state === 'listening' && this.view.remote?.hosts.includes(name) === true;
  }

  set(view: GatewayView): void {
    this.view = view;
    this.changed.emit();
  }
}
