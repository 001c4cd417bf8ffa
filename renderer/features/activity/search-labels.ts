import { ACTIVITY_KINDS, CALL_OUTCOMES } from '#shared/activity';
import type { HistoryFilter } from '#shared/history';
import { isObject } from '#shared/json';
import { keysOf } from '#shared/keys-of';
import type { Language } from '#shared/language';
import { panel } from '#shared/locales/en/panel';
import { host as hostZh } from '#shared/locales/zh-CN/host';
import { say } from '#shared/message';
import type { Translate } from '../../stores/language';
import { BREAKER_TONES, STATE_LOOKS } from '../servers/indicators';

type Label = [tag: string, text: string];

/** Each sentence under its id, without the values that are put into it. */
function sentencesIn(strings: unknown, id: string): Label[] {
  if (typeof strings === 'string')
    return [[id.replace(/_(one|other)$/, ''), strings.replace(/{{.*?}}/g, ' ')]];
  return Object.entries(isObject(strings) ? strings : {}).flatMap(([key, inner]) =>
    sentencesIn(inner, id.includes(':') ? `${id}.${key}` : `${id}:${key}`),
  );
}

/** The words that rows show and the history does not store. It has the host's sentences in English only. */
function labelsIn(t: Translate, language: Language): Label[] {
  return [
    ...ACTIVITY_KINDS.map((kind): Label => [`kind:${kind}`, t(`activity:kind.${kind}`)]),
    ...CALL_OUTCOMES.map((outcome): Label => [`outcome:${outcome}`, t(`activity:outcome.${outcome}`)]),
    ...keysOf(STATE_LOOKS).map((state): Label => [`state:${state}`, t(`servers:state.${state}`)]),
    ...keysOf(BREAKER_TONES).map((state): Label => [`breaker:${state}`, t(`server:breaker.is.${state}`)]),
    ...keysOf(panel.activity.auth).map((event): Label => [`auth:${event}`, t(`activity:auth.${event}`)]),
    ...(['added', 'removed', 'changed'] as const).map((change): Label => [
      `refresh:${change}`,
      t(`refresh:count.${change}`, { number: 0 }).replace('0', ''),
    ]),
    ['kind:sandbox', t(say('sandbox:blocked', { host: '' }))],
    ...Object.entries({ en: {}, 'zh-CN': hostZh }[language]).flatMap(([space, strings]) =>
      sentencesIn(strings, space),
    ),
  ];
}

/** For each word of a search, the events that show it in this language. */
export function labelsFor(text: string, t: Translate, language: Language): HistoryFilter['labels'] {
  const words = text.split(/\s+/).filter(Boolean);
  const labels = words.length > 0 ? labelsIn(t, language) : [];
  return words.map((word) => ({
    word,
    tags: labels.flatMap(([tag, label]) => (label.toLowerCase().includes(word.toLowerCase()) ? [tag] : [])),
  }));
}
