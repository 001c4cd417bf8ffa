import type { ActivityEvent } from '#shared/activity';
import { say } from '#shared/message';
import type { WaitingQuestion } from '#shared/questions';
import { serverTitle } from '#shared/server-id';
import type { Incident } from './incidents';

/** Picks out the servers' requests that are news: a first use of a model, and a question that nobody sees. */
export class RequestNotices {
  private asking = new Set<string>();

  /** Questions that pile up behind a server's first are the same piece of news. */
  observe(questions: WaitingQuestion[], activity: ActivityEvent[], isWatched: boolean): Incident[] {
    const before = this.asking;
    this.asking = new Set(questions.map(({ server }) => server));
    const unseen = isWatched ? [] : [...this.asking].filter((server) => !before.has(server));
    const newcomers = activity.filter((event) => event.kind === 'sampling' && event.first);
    return [
      ...unseen.map((server): Incident => ({
        kind: 'question',
        server,
        title: say('sampling:notice.question', { name: serverTitle(server) }),
        body: say('sampling:notice.questionBody'),
        route: { page: 'server', name: server, tab: 'overview' },
      })),
      ...newcomers.map(({ server }): Incident => ({
        kind: 'firstUse',
        server,
        title: say('sampling:notice.firstUse', { name: serverTitle(server) }),
        body: say('sampling:notice.firstUseBody'),
        route: { page: 'sampling' },
      })),
    ];
  }
}
