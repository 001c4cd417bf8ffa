import type { CatalogTool } from '#shared/catalog';
import type { Message } from '#shared/message';
import type { ActivityLog } from '#core/activity/activity-log';
import type { Clock } from '#core/base/clock';
import type { Payload } from '#core/base/payload';
import type { Call, CallOptions } from '#core/calls/call';
import type { Scrubber } from '#core/secrets/scrubber';
import type { ServerDefinition } from '#core/servers/definition';
import type { Fleet } from '#core/servers/fleet';
import type { ServerInstance } from '#core/servers/instance';
import type { Answer } from '#core/protocol/codec';
import type { EntitledCaller, Feature } from './access';
import type { Approvals } from './approvals';
import type { Conclusion } from './conclude';

export interface CallServices {
  clock: Clock;
  fleet: Fleet;
  activity: ActivityLog;
  scrubber: Scrubber;
  approvals: Approvals;
}

/** How a tool is called: by its own name, or through one of the search mode's two tools. */
export type Via = 'name' | 'call-tool' | 'read-tool';

/** A tool by the name that its caller knows, or any other request to a named server. */
export type Wanted =
  { kind: 'tool'; name: string; via: Via } | { kind: Feature; server: string; method: string };

/** Where a call is going. `tool` is `null` for other requests, and while the server has yet to list. */
export interface Target {
  server: ServerDefinition;
  instance: ServerInstance;
  call: Call;
  tool: CatalogTool | null;
}

/** One request on its way through the steps. */
export interface Passage {
  readonly services: CallServices;
  readonly caller: EntitledCaller;
  readonly wanted: Wanted;
  readonly params: Payload;
  readonly options: CallOptions;
  readonly startedAt: number;
  target: Target | null;
  /** Servers that were started to see whether they have the tool. */
  consulted: ServerDefinition[];
  /** The version of the tool that the user has allowed this call of. */
  approvedPin: string | null;
  sentAt: number | null;
  answer: Answer | null;
}

export interface Step {
  /** Throws to end the call. Returns a promise to make it wait, after which every step looks at it again. */
  before?: (passage: Passage, target: Target) => Promise<void> | undefined;
  /** Runs however the call has ended. */
  after?: (passage: Passage, target: Target, conclusion: Conclusion) => void;
}

/** A request for something that its caller cannot see. It reaches no server. */
export interface Denial {
  /** The server that it was meant for, if that can be told. */
  server: ServerDefinition | undefined;
  label: string;
  reason: Message;
  /** What the caller is told, which never shows that something hidden exists. */
  told: Message;
}
