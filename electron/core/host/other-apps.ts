import type { AppView, ConnectionChange } from '#shared/connect';
import type { CommandMachine } from '#shared/contract/connect';
import type { AppId, ImportPreview } from '#shared/import';
import { appViews, connectApp, disconnectApp, revokeAgent, updateEntries } from '#core/apps/connect/index';
import type { ConnectParts } from '#core/apps/connect/parts';
import { usualConnector } from '#core/apps/connect/usual-connector';
import { previewImport, type ImportSource } from '#core/apps/import/import-preview';
import { hermesConnector } from '#core/hermes/connector';
import { withActiveProfile } from '#core/hermes/profile';
import type { GatewayAddress } from './gateway-address';
import { type EditingHost, editingOf } from './editing';

type AppsHost = EditingHost &
  Pick<ConnectParts, 'services' | 'agents' | 'relocate'> & {
    fleet: Pick<ConnectParts, 'toolsets'>;
    address: GatewayAddress;
  };

/** Import and Connect, joined to a host. With `machine`, apps' files are where a command's own environment says. */
export class OtherApps {
  constructor(private readonly host: AppsHost) {}

  async previewImport(source: ImportSource): Promise<ImportPreview> {
    const { host } = this;
    return previewImport(
      source,
      withActiveProfile(host.services),
      await editingOf(host).files.of(source.project),
    );
  }

  list(machine?: CommandMachine): Promise<AppView[]> {
    return appViews(this.partsFor(machine));
  }

  connect(request: Parameters<typeof connectApp>[0], machine?: CommandMachine): Promise<ConnectionChange> {
    return connectApp(request, this.partsFor(machine));
  }

  disconnect(
    request: Parameters<typeof disconnectApp>[0],
    machine?: CommandMachine,
  ): Promise<ConnectionChange> {
    return disconnectApp(request, this.partsFor(machine));
  }

  revokeAgent(name: string): Promise<void> {
    return revokeAgent(name, this.partsFor());
  }

  updateEntries(app: AppId): Promise<void> {
    return updateEntries(app, this.partsFor());
  }

  private partsFor(machine?: CommandMachine): ConnectParts {
    const { host } = this;
    const { services, agents, config, sources, scrubber } = host;
    const { state } = host.address.view;
    // A port that another program holds must not be sent a token, and port 0 names none until a host runs.
    const isDependable = state === 'listening' || (state === 'off' && sources.gatewayPort() !== 0);
    return {
      // A command that names no Hermes home means the host's.
      services: withActiveProfile({ ...services, ...machine }, services.env.HERMES_HOME),
      agents,
      toolsets: host.fleet.toolsets,
      config,
      sources,
      scrubber,
      editing: editingOf(host),
      relocate: () => host.relocate(),
      dependableUrl: isDependable ? host.address.url : null,
      connectorOf: (app) => (app === 'hermes' ? hermesConnector : usualConnector),
    };
  }
}
