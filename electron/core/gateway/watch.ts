import { isDeepStrictEqual } from 'node:util';
import { TalariaError } from '#shared/errors';
import type { JsonObject } from '#shared/json';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import type { Cancel } from '#core/base/clock';
import { within } from '#core/base/waiting';
import { EMPTY_PAYLOAD, type Payload } from '#core/base/payload';
import type { ServerInstance } from '#core/servers/instance';
import { covers } from '#core/servers/subscriptions';
import { notificationText } from '#core/protocol/codec';
import { listChangedMethod, type ListName } from '#core/protocol/methods';
import { locate } from './methods/resources';
import type { Outlet } from './outlet';
import type { Session } from './session';
import type { Located } from './view/resources';

const MOST_SUBSCRIPTIONS = 1000;
const MOST_HELD = 2000;
const AGREEMENT_MS = 5000;

interface WatchedResource extends Located {
  instance: ServerInstance;
  started: Promise<Cancel>;
}

/** Tells one agent of the changes that it asked about: to its own lists, and to resources. */
export class Watch {
  private readonly known = new Map<ListName, string[]>();
  /** By the URI as the agent gave it. */
  private readonly subscriptions = new Map<string, WatchedResource>();
  /** What the agent cannot take yet. A change that repeats is held once. */
  private readonly held = new Set<string>();
  private readonly listeners: Cancel[];
  private outlet: Outlet | undefined;
  private isWaitingForDrain = false;

  constructor(
    private readonly session: Session,
    lists: readonly ListName[],
    /** Goes into the `_meta` of every notification. */
    private readonly tag?: JsonObject,
  ) {
    for (const list of lists) this.known.set(list, session.view.textsOf(list));
    this.listeners = [
      session.changed.on(() => this.catchUp()),
      session.notified.on((server, method, params) => {
        if (method === 'notifications/resources/updated') this.resourceUpdated(server, params);
      }),
    ];
  }

  deliverTo(outlet: Outlet): void {
    this.outlet = outlet;
    this.isWaitingForDrain = false;
    this.flush();
  }

  /** Returns whether a server has the resource. One that is slow to agree is still subscribed to. */
  async subscribe(uri: string): Promise<boolean> {
    if (this.subscriptions.has(uri)) return true;
    if (this.subscriptions.size >= MOST_SUBSCRIPTIONS)
      throw new TalariaError('invalid', say('gateway:tooManySubscriptions', { limit: MOST_SUBSCRIPTIONS }));
    const found = locate(this.session, uri);
    if (!found) return false;
    try {
      await within(this.session.services.clock, AGREEMENT_MS, this.start(uri, found));
    } catch (error) {
      this.unsubscribe(uri);
      throw error;
    }
    return true;
  }

  unsubscribe(uri: string): void {
    this.subscriptions.get(uri)?.started.then(
      (end) => end(),
      () => undefined,
    );
    this.subscriptions.delete(uri);
  }

  close(): void {
    for (const stopListening of this.listeners) stopListening();
    for (const uri of this.subscriptions.keys()) this.unsubscribe(uri);
  }

  private instanceOf(server: string): ServerInstance | undefined {
    const { session } = this;
    const offering = session.view.access.serversWith('resources');
    return offering.find(({ name }) => name === server)?.instanceFor(session);
  }

  /** A server that is only off, or whose entry is broken, keeps its subscriptions for when it is back. */
  private hasLost(server: string): boolean {
    const { access } = this.session.view;
    const isAmong = (servers: { name: string }[]): boolean => servers.some(({ name }) => name === server);
    return !access.sees(server) || (isAmong(access.servers) && !isAmong(access.serversWith('resources')));
  }

  private async start(shown: string, { server, uri }: Located): Promise<void> {
    const { services, view } = this.session;
    const [definition, instance] = [view.access.reach.find(server), this.instanceOf(server)];
    if (!definition || !instance) return;
    if (!services.fleet.makeRoomFor(definition, instance))
      throw new TalariaError(
        'unavailable',
        say('calls:tooManyInstances', { server, limit: LIMITS.instances }),
      );
    instance.supervisor.demand();
    const started = instance.subscriptions.add(uri);
    this.unsubscribe(shown);
    this.subscriptions.set(shown, { server, uri, instance, started });
    await started;
  }

  private catchUp(): void {
    for (const [list, before] of this.known) {
      const now = this.session.view.textsOf(list);
      this.known.set(list, now);
      if (!isDeepStrictEqual(now, before)) this.announce(listChangedMethod(list), EMPTY_PAYLOAD);
    }
    // An edit of the config can put another instance in the place of the one that was subscribed on.
    for (const [shown, subscription] of [...this.subscriptions]) {
      if (this.hasLost(subscription.server)) this.unsubscribe(shown);
      else if (this.instanceOf(subscription.server) !== subscription.instance)
        this.start(shown, subscription).catch(() => undefined);
    }
  }

  private resourceUpdated(server: string, params: Payload): void {
    const updated = String(params.value.uri);
    for (const [shown, { server: owner, uri }] of this.subscriptions) {
      if (owner !== server || !covers(uri, updated) || !this.instanceOf(server)) continue;
      const asShown = shown + updated.slice(uri.length);
      this.announce('notifications/resources/updated', params.with({ uri: asShown }));
    }
  }

  announce(method: string, params: Payload): void {
    const tagged = this.tag
      ? params.with({ _meta: (params.member('_meta') ?? EMPTY_PAYLOAD).with(this.tag) })
      : params;
    if (this.held.size < MOST_HELD) this.held.add(notificationText(method, tagged.text));
    this.flush();
  }

  private flush(): void {
    const { outlet } = this;
    if (!outlet?.isOpen || this.isWaitingForDrain) return;
    if (outlet.isBackedUp) {
      this.isWaitingForDrain = true;
      outlet.onceDrained(() => {
        this.isWaitingForDrain = false;
        this.flush();
      });
      return;
    }
    for (const text of this.held) outlet.send(text);
    this.held.clear();
  }
}
