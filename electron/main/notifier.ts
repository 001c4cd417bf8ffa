import { BrowserWindow, Notification } from 'electron';
import type { ActivityEvent } from '#shared/activity';
import type { Translate } from '#shared/message';
import type { Snapshot } from '#shared/state';
import type { RunCommand } from './commands';
import { icon } from './icons';
import { condense, IncidentTracker, type Incident, type Notice } from './incidents';
import { ApprovalNotices, RequestNotices, SandboxNotices } from './request-notices';

/** How long an incident waits for others with the same cause. */
const GATHER_MS = 1500;
const MOST_KEPT = 20;

export class Notifier {
  private readonly tracker = new IncidentTracker();
  private readonly requests = new RequestNotices();
  private readonly approvals = new ApprovalNotices();
  private readonly sandboxes = new SandboxNotices();
  private readonly gathered: Incident[] = [];
  /** A notification that was garbage-collected no longer reports its click. */
  private shown: Notification[] = [];

  constructor(
    private readonly run: RunCommand,
    private readonly onUndelivered: (notice: Notice) => void,
  ) {}

  update({ servers, slices }: Snapshot, activity: ActivityEvent[], words: Translate): void {
    const isWatched = BrowserWindow.getFocusedWindow() !== null;
    const incidents = [
      ...this.tracker.observe(servers, activity),
      ...this.requests.observe(slices.questions, activity, isWatched),
      ...this.approvals.observe(slices.approvals.calls, isWatched),
      ...this.sandboxes.observe(servers, activity),
    ];
    if (incidents.length > 0 && this.gathered.length === 0) setTimeout(() => this.show(words), GATHER_MS);
    this.gathered.push(...incidents);
  }

  private show(words: Translate): void {
    for (const notice of condense(this.gathered.splice(0))) {
      const { title, body, route, action } = notice;
      if (!Notification.isSupported()) {
        this.onUndelivered(notice);
        continue;
      }
      const notification = new Notification({
        title: words(title),
        body: plain(words(body)),
        icon: icon('app'),
        actions: action ? [{ type: 'button', text: words(action.label) }] : [],
      });
      notification.on('click', () => this.run({ type: 'open', route }));
      if (action) notification.on('action', () => this.run(action.command));
      // From Electron 42 on, macOS refuses every notification of an app that is not signed.
      notification.on('failed', () => this.onUndelivered(notice));
      notification.show();
      this.shown = [notification, ...this.shown].slice(0, MOST_KEPT);
    }
  }
}

/** Linux desktops read a notification's body as markup, links and images included. */
function plain(text: string): string {
  if (process.platform !== 'linux') return text;
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
