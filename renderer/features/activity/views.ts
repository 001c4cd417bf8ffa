import { ACTIVITY_KINDS, type ActivityKind } from '#shared/activity';
import type { HistoryFilter } from '#shared/history';
import { Kept } from '../../stores/kept';

const OUTPUT: ActivityKind[] = ['stderr', 'protocol'];

/** What each tab shows until one of its `kinds` is chosen. */
export const VIEWS = {
  notable: { filter: { notable: true }, kinds: ACTIVITY_KINDS.filter((kind) => !OUTPUT.includes(kind)) },
  output: { filter: { kinds: OUTPUT }, kinds: OUTPUT },
  all: { filter: {}, kinds: ACTIVITY_KINDS },
} satisfies Record<string, { filter: HistoryFilter; kinds: readonly ActivityKind[] }>;

/** What the page's controls are set to. */
export interface ActivityChoices extends Pick<
  HistoryFilter,
  'server' | 'project' | 'agent' | 'outcome' | 'text' | 'until'
> {
  view: keyof typeof VIEWS;
  kind?: ActivityKind;
}

export const keptChoices = new Kept<ActivityChoices>({ view: 'notable' });

export const filterOf = ({ view, kind, ...rest }: ActivityChoices): HistoryFilter => ({
  ...rest,
  ...(kind ? { kinds: [kind] } : VIEWS[view].filter),
});
