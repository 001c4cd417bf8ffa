import { say, type Message } from '#shared/message';
import { failureOf, type BreakerView, type ServerStatus } from '#shared/server';
import type { ActivityLog } from '#core/activity/activity-log';
import type { Clock } from '#core/base/clock';
import type { Place } from './placement';

/** "the instance for agent 'codex' in /home/me/shop". */
function nameOfInstance({ project, session }: Place): Message {
  const values = { agent: session?.name ?? '', project: project ?? '' };
  if (session) return say(project ? 'calls:instance.ofAgentIn' : 'calls:instance.ofAgent', values);
  return say(project ? 'calls:instance.ofProject' : 'calls:instance.ofHome', values);
}

/** Turns the changes of one server's state, and of its instances', into events. */
export class StateLog {
  /** When the server entered its present state. */
  since: number;
  private last: ServerStatus;

  constructor(
    private readonly clock: Clock,
    private readonly activity: ActivityLog,
    private readonly server: string,
    isEnabled: boolean,
  ) {
    this.since = clock.now();
    // That a server is off when the host starts is no event.
    this.last = { state: isEnabled ? 'idle' : 'disabled' };
  }

  serverChanged(status: ServerStatus): void {
    if (status === this.last) return;
    const isNewState = status.state !== this.last.state;
    // The start of a retry is no news: its failure was recorded when the wait began.
    const isNewFailure = 'retry' in status ? status.retry?.at != null : failureOf(status) !== null;
    if (isNewState) this.since = this.clock.now();
    this.last = status;
    if (isNewState || isNewFailure)
      this.activity.record(this.server, { kind: 'state', state: status.state, failure: failureOf(status) });
  }

  /** Only a line of the log: a `state` event would be taken for the whole server's. */
  instanceChanged(place: Place, status: ServerStatus): void {
    const cause = failureOf(status)?.summary.message ?? '';
    const { message } = say('calls:instance.state', {
      instance: nameOfInstance(place),
      state: status.state,
      cause,
    });
    this.activity.record(this.server, { kind: 'protocol', text: message.trimEnd() });
  }

  breakerMoved({ project }: Place, { state, failures }: BreakerView): void {
    this.activity.record(this.server, { kind: 'breaker', state, failures, ...(project && { project }) });
  }
}
