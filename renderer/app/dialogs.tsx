import { useEffect, useState, type ReactNode } from 'react';
import type { ApprovalsView } from '#shared/approvals';
import type { WaitingQuestion } from '#shared/questions';
import { ApprovalPrompt } from '../features/approvals/approval-prompt';
import { QuestionPrompt } from '../features/elicitation/question-prompt';
import { FixDialog } from '../features/fixes/fix-dialog';
import { useOpenFix } from '../features/fixes/open-fix';
import { useSlice } from '../stores/host';
import { afterPause } from '../ui/presses';
import { PromptFrame } from '../ui/prompt';
import { WindowDialog } from '../ui/window-dialog';

/** What opens over whatever page is shown. */
export function Dialogs(): ReactNode {
  const questions = useSlice('questions');
  const approvals = useSlice('approvals');
  const { fix } = useOpenFix();
  return (
    <>
      <WindowDialog />
      {fix && <FixDialog fix={fix} />}
      {questions.length + approvals.waiting > 0 && (
        <PromptQueue questions={questions} approvals={approvals} />
      )}
    </>
  );
}

/** Until the user pauses for this long, keys and clicks go on reaching what they were meant for. */
const PAUSE_MS = 800;

interface PromptQueueProps {
  questions: WaitingQuestion[];
  approvals: ApprovalsView;
}

/** Whatever arrives unasked, one at a time. What expires first comes first, but never replaces the one on show. */
function PromptQueue({ questions, approvals }: PromptQueueProps): ReactNode {
  const [hasPaused, setPaused] = useState(false);
  useEffect(() => afterPause(PAUSE_MS, () => setPaused(true)), []);

  const others = questions.length + approvals.waiting - 1;
  const waiting = [
    ...questions.map((question) => ({
      expiresAt: question.expiresAt,
      prompt: <QuestionPrompt key={`question ${question.id}`} question={question} others={others} />,
    })),
    ...approvals.calls.map((call) => ({
      expiresAt: call.expiresAt,
      prompt: <ApprovalPrompt key={`call ${call.id}`} call={call} others={others} />,
    })),
  ]
    .sort((a, b) => a.expiresAt - b.expiresAt)
    .map(({ prompt }) => prompt);

  const [onShow, setOnShow] = useState<string | null>();
  const current = waiting.find(({ key }) => key === onShow) ?? waiting[0];
  if (current?.key !== onShow) setOnShow(current?.key);
  return hasPaused && <PromptFrame>{current}</PromptFrame>;
}
