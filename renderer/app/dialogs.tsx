import type { ReactNode } from 'react';
import { useOpenFix } from '../features/fixes/open-fix';
import { useSlice } from '../stores/host';
import { onDemand } from '../ui/on-demand';
import { WindowDialog } from '../ui/window-dialog';

const QuestionDialog = onDemand(() => import('../features/elicitation/question-dialog'));
const ApprovalDialog = onDemand(() => import('../features/approvals/approval-dialog'));
const FixDialog = onDemand(() => import('../features/fixes/fix-dialog'));

/** What opens over whatever page is shown. Of the questions and calls that wait, the oldest comes first. */
export function Dialogs(): ReactNode {
  const [question, ...others] = useSlice('questions');
  const [call] = useSlice('approvals').calls;
  const { fix } = useOpenFix();
  return (
    <>
      {question && <QuestionDialog key={question.id} question={question} others={others.length} />}
      {call && <ApprovalDialog key={call.id} call={call} />}
      <WindowDialog />
      {fix && <FixDialog fix={fix} />}
    </>
  );
}
