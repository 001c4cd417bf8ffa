import type { ReactNode } from 'react';
import { FixDialog } from '../features/fixes/fix-dialog';
import { useOpenFix } from '../features/fixes/open-fix';
import { useSlice } from '../stores/host';
import { WindowDialog } from '../ui/window-dialog';
import { PromptQueue } from './prompt-queue';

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
