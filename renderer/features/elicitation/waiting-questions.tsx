import type { ReactNode } from 'react';
import { useSlice } from '../../stores/host';
import { onDemand } from '../../ui/on-demand';

const QuestionDialog = onDemand(() => import('./question-dialog'));

/** Shows the oldest question that waits for the user, over whatever page is open. */
export function WaitingQuestions(): ReactNode {
  const [question, ...others] = useSlice('questions');
  return question && <QuestionDialog key={question.id} question={question} others={others.length} />;
}
