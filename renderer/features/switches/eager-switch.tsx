import { useEffect, useState, type ComponentProps, type ReactNode } from 'react';
import { Switch } from '../../ui/field';

/** How long a written value is shown without the host's state agreeing. */
const PATIENCE_MS = 3000;

interface EagerSwitchProps extends Omit<ComponentProps<typeof Switch>, 'onChange'> {
  /** Answers whether it was written. */
  write: (on: boolean) => Promise<boolean>;
}

/** Moves at once, and moves back if the write fails. */
export function EagerSwitch({ checked, write, ...rest }: EagerSwitchProps): ReactNode {
  const [wish, setWish] = useState<{ on: boolean; written: boolean } | null>(null);
  if (wish?.written && wish.on === checked) setWish(null);
  useEffect(() => {
    if (!wish?.written) return;
    const timer = setTimeout(() => setWish(null), PATIENCE_MS);
    return () => clearTimeout(timer);
  }, [wish]);

  const move = async (on: boolean): Promise<void> => {
    const mine = { on, written: false };
    setWish(mine);
    const outcome = (await write(on)) ? { on, written: true } : null;
    setWish((latest) => (latest === mine ? outcome : latest));
  };
  return <Switch {...rest} checked={wish?.on ?? checked} onChange={(on) => void move(on)} />;
}
