import { FileCode } from 'lucide-react';
import type { ReactNode } from 'react';
import { useT } from '../../stores/language';
import { openConfigLine } from '../../stores/navigation';
import { Button } from '../../ui/button';

/** Opens the Config page with the cursor on `line`. */
export function LineButton({ line }: { line: number }): ReactNode {
  const t = useT();
  return (
    <Button small icon={FileCode} onClick={() => openConfigLine(line)}>
      {t('configPage:goToLine', { line })}
    </Button>
  );
}
