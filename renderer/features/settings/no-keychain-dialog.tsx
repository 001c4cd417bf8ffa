import type { ReactNode } from 'react';
import type { Message } from '#shared/message';
import { useT } from '../../stores/language';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';

interface NoKeychainProps<Place> {
  reason: Message;
  /** The best one last. */
  places: Place[];
  onChoose: (place: Place) => void;
  onClose: () => void;
}

/** A secret goes to a plain file only when the user picks that file here. */
export function NoKeychainDialog<Place extends 'env-file' | 'config'>({
  reason,
  places,
  onChoose,
  onClose,
}: NoKeychainProps<Place>): ReactNode {
  const t = useT();
  const confirm = (
    <>
      {places.map((place) => (
        <Button
          key={place}
          variant={place === places.at(-1) ? 'primary' : 'default'}
          onClick={() => onChoose(place)}
        >
          {t(`settings:noKeychain.${place}`)}
        </Button>
      ))}
    </>
  );
  return (
    <Dialog title={t('settings:noKeychain.title')} confirm={confirm} onClose={onClose}>
      <Callout tone="warning">{t(reason)}</Callout>
      <p>{t('settings:noKeychain.text')}</p>
    </Dialog>
  );
}
