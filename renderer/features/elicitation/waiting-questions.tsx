import { lazy, Suspense, type ReactNode } from 'react';
import { useSlice } from '../../stores/host';

const QuestionDialog = lazy(() => import('./question-dialog'));

/** Shows the oldest question that waits for the user, over whatever page is open. */
export function WaitingQuestions(): ReactNode {
  const [question, ...others] = useSlice('questions');
  return (
    <Suspense>
      {question && <QuestionDialog key={question.id} question={question} others={others.length} />}
    </Suspense>
  );
}
