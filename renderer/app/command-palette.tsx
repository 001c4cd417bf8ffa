import { Search } from 'lucide-react';
import { useId, useState, type KeyboardEvent, type ReactNode } from 'react';
import { useT } from '../stores/language';
import { toastError } from '../stores/toasts';
import { Modal } from '../ui/dialog';
import { Text } from '../ui/layout';
import styles from './command-palette.module.css';
import { useCommands, type Command } from './commands';
import { findCommands } from './find-commands';

const MOST_SHOWN = 60;

const keyOf = ({ id, label }: Command): string => JSON.stringify([id, label]);

function reveal(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: 'nearest' });
}

export function CommandPalette({ onClose }: { onClose: () => void }): ReactNode {
  const t = useT();
  const id = useId();
  const [query, setQuery] = useState('');
  const [picked, setPicked] = useState<string>();
  const { first, all } = useCommands();
  const shown = (query.trim() ? findCommands(all, query) : first).slice(0, MOST_SHOWN);
  // The list follows the host. The cursor stays on its command, and on none if that one goes.
  const active = picked === undefined ? 0 : shown.findIndex((command) => keyOf(command) === picked);
  const setCursor = (index: number): void => setPicked(shown[index] && keyOf(shown[index]));

  const run = (command: Command | undefined): void => {
    if (!command) return;
    onClose();
    Promise.resolve(command.run()).catch(toastError);
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    // While an input method composes, these keys choose among its candidates.
    if (event.nativeEvent.isComposing) return;
    if (event.key === 'Enter') run(shown[active]);
    else if (event.key === 'ArrowDown') setCursor(active + 1 < shown.length ? active + 1 : 0);
    else if (event.key === 'ArrowUp') setCursor(active > 0 ? active - 1 : Math.max(0, shown.length - 1));
    else return;
    event.preventDefault();
  };

  return (
    <Modal title={t('shell:palette.title')} onClose={onClose}>
      <div className={styles.search}>
        <Search />
        <input
          role="combobox"
          aria-label={t('shell:palette.placeholder')}
          aria-expanded={shown.length > 0}
          aria-controls={id}
          aria-activedescendant={shown[active] ? `${id}-${active}` : undefined}
          placeholder={t('shell:palette.placeholder')}
          value={query}
          onKeyDown={onKeyDown}
          onChange={(event) => {
            setQuery(event.target.value);
            setPicked(undefined);
          }}
        />
      </div>
      <ul
        id={id}
        className={styles.list}
        role="listbox"
        aria-label={t('shell:palette.title')}
        hidden={shown.length === 0}
      >
        {shown.map((command, index) => (
          <li
            key={index}
            id={`${id}-${index}`}
            ref={index === active ? reveal : undefined}
            role="option"
            aria-selected={index === active}
            onPointerMove={() => setCursor(index)}
            onClick={() => run(command)}
          >
            <command.icon />
            <Text truncate>{command.label}</Text>
            <span className={styles.hint}>{command.hint}</span>
          </li>
        ))}
      </ul>
      {shown.length === 0 && (
        <p className={styles.nothing} role="status">
          {t('common:noMatches')}
        </p>
      )}
    </Modal>
  );
}
