import type { ReactNode } from 'react';
import { useOpenFix } from '../features/fixes/open-fix';
import { useSlice } from '../stores/host';
import { onDemand } from '../ui/on-demand';
import { WindowDialog } from '../ui/window-dialog';

const PromptQueue = onDemand(() => import('./prompt-queue'));
const FixDialog = onDemand(() => import('../features/fixes/fix-dialog'));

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
