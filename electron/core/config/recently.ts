const MOST_KEPT = 4;

/**
 * One edit asks about the same few texts many times: to check, to splice, to check again and to reload.
 * Answers are held weakly, so an idle host keeps none. Callers share them and must not change them.
 */
export function rememberingRecent<Answer>(work: (text: string) => Answer): (text: string) => Answer {
  let recent: WeakRef<{ text: string; answer: Answer }>[] = [];
  return (text) => {
    const kept = recent.flatMap((reference) => reference.deref() ?? []);
    const found = kept.find((old) => old.text === text) ?? { text, answer: work(text) };
    recent = [found, ...kept.filter((old) => old !== found)]
      .slice(0, MOST_KEPT)
      .map((one) => new WeakRef(one));
    return found.answer;
  };
}
