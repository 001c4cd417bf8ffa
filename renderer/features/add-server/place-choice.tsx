import type { ReactNode } from 'react';
import type { SecretPlace } from '#shared/secrets';
import { useT } from '../../stores/language';
import { Select } from '../../ui/field';
import styles from './drafts.module.css';

export type ValuePlace = SecretPlace | 'config';

interface Props<Value extends ValuePlace> {
  places: Value[];
  value: Value;
  onChange: (place: Value) => void;
}

/** Where secrets are kept, for the start of a dialog's footer. */
export function PlaceChoice<Value extends ValuePlace>({ places, value, onChange }: Props<Value>): ReactNode {
  const t = useT();
  const labelOf = (place: ValuePlace): string => t(`addServer:place.${place}`);
  return (
    <label className={styles.place}>
      {t('addServer:place.label')}
      <Select
        value={value}
        onChange={onChange}
        options={places.map((place) => ({ value: place, label: labelOf(place) }))}
      />
    </label>
  );
}

/** Hermes cannot read the keychain, so that is offered only where it is the usual place. */
export const placesFrom = (usual: SecretPlace): SecretPlace[] =>
  usual === 'keychain' ? ['keychain', 'env-file'] : ['env-file'];
