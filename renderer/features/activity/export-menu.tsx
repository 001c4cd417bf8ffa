import { ChevronDown, Download, LifeBuoy } from 'lucide-react';
import type { ReactNode } from 'react';
import { HISTORY_FORMATS, type HistoryFilter, type HistoryFormat } from '#shared/history';
import { useT } from '../../stores/language';
import { toast, toastError } from '../../stores/toasts';
import { useAction } from '../../stores/use-action';
import { Indicator } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Menu, MenuItem } from '../../ui/menu';
import { saveSupportBundle } from './support-bundle';

/** Exports every event that the filter matches, and not only those that the list has read. */
export function ExportMenu({ filter }: { filter: HistoryFilter }): ReactNode {
  const t = useT();
  const { status, run, cancel } = useAction('history.export');

  async function save(format: HistoryFormat): Promise<void> {
    const end = await run({ filter, format });
    if (end.state === 'failed') toastError(end.error);
    else if (end.state === 'done' && end.result) toast({ text: 'activity:export.done', values: end.result });
  }

  if (status.state === 'running' && status.reports.length > 0)
    return (
      <>
        <Indicator tone="neutral" icon="busy">
          {t('activity:export.progress', { count: status.reports.at(-1) ?? 0 })}
        </Indicator>
        <Button onClick={cancel}>{t('common:cancel')}</Button>
      </>
    );
  return (
    <Menu
      trigger={
        <Button icon={Download}>
          {t('activity:export.action')} <ChevronDown />
        </Button>
      }
    >
      {HISTORY_FORMATS.map((format) => (
        <MenuItem key={format} icon={Download} onSelect={() => void save(format)}>
          {t(`activity:export.${format}`)}
        </MenuItem>
      ))}
      <MenuItem icon={LifeBuoy} onSelect={() => void saveSupportBundle().catch(toastError)}>
        {t('activity:bundle.menu')}
      </MenuItem>
    </Menu>
  );
}
