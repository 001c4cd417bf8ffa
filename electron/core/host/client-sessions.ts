import type { HandlerContext, Workplace } from '#shared/contract/declare';
import { byIdentity } from '#core/base/memo';
import { onAbort } from '#core/base/signal';
import { Access, userAs, type EntitledCaller } from '#core/call-path/access';
import type { CallerSession } from '#core/calls/call';
import type { GatewayServices } from '#core/gateway/services';
import { projectOf } from '#core/projects/project-folder';

export type ContractClient = Pick<HandlerContext<never>, 'origin' | 'closed'>;

/** A command or the window, as a session in each folder that it works in. They end when it does. */
export class ClientSessions {
  private readonly byClient = byIdentity<AbortSignal, Map<string, Promise<CallerSession>>>(() => new Map());

  constructor(private readonly services: Pick<GatewayServices, 'fleet' | 'userHome' | 'followProject'>) {}

  of(client: ContractClient, place: Workplace, name: string = client.origin): Promise<CallerSession> {
    const sessions = this.byClient(client.closed);
    const key = JSON.stringify([name, place.folder]);
    const session = sessions.get(key) ?? this.open(name, client.closed, place);
    sessions.set(key, session);
    return session;
  }

  /** The user may call everything, or the servers that they have picked. */
  callerOf(session: CallerSession, toolsets: string[] | null = null): EntitledCaller {
    const agent = { ...userAs(session.name), toolsets };
    // The user may try a tool that is for an App. Ask's model may not.
    const knows = { apps: session.name !== 'ask', tasks: false };
    let access: Access | undefined;
    return {
      session,
      access: () => {
        const reach = this.services.fleet.reachOf(session);
        return (access = access?.reach === reach ? access : new Access(reach, agent, null, knows, true));
      },
    };
  }

  private async open(
    name: string,
    ended: AbortSignal,
    { folder, env = {} }: Workplace,
  ): Promise<CallerSession> {
    const { fleet, userHome, followProject } = this.services;
    const project = folder === undefined ? null : projectOf(folder, userHome);
    const session = {
      name,
      agent: null,
      canBeAsked: false,
      project,
      folder: project && (folder ?? null),
      env,
      ended,
    };
    if (project !== null) await followProject(project, ended);
    onAbort(ended, fleet.enter(session));
    return session;
  }
}
