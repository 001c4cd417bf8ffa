import { Ellipsis, Pencil, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Control } from '#shared/server';
import { serverTitle } from '#shared/server-id';
import { useT } from '../../stores/language';
import { Button } from '../../ui/button';
import { Menu, MenuItem } from '../../ui/menu';
import { removeServer } from '../switches/remove-server';
import { RenameDialog } from '../switches/rename-dialog';
import { CONTROLS } from './actions';

interface ServerMenuProps {
  name: string;
  controls: Control[];
  children?: ReactNode;
}

/** `controls`, Rename and Remove, after whatever items the caller adds. */
export function ServerMenu({ name, controls, children }: ServerMenuProps): ReactNode {
  const t = useT();
  const [renaming, setRenaming] = useState(false);
  return (
    <>
      <Menu
        trigger={
          <Button
            variant="ghost"
            icon={Ellipsis}
            aria-label={t('servers:actionsFor', { name: serverTitle(name) })}
          />
        }
      >
        {children}
        {controls.map((control) => (
          <MenuItem
            key={control}
            icon={CONTROLS[control].icon}
            onSelect={() => void CONTROLS[control].run(name)}
          >
            {t(`servers:${control}`)}
          </MenuItem>
        ))}
        <MenuItem icon={Pencil} onSelect={() => setRenaming(true)}>
          {t('switches:rename.action')}
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={() => void removeServer(name)}>
          {t('common:remove')}
        </MenuItem>
      </Menu>
      {renaming && <RenameDialog name={name} onClose={() => setRenaming(false)} />}
    </>
  );
}
