import { AtSign, Check, Globe } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RegistryEntry, RegistryResult } from '#shared/registry';
import { useT } from '../../stores/language';
import { Badge } from '../../ui/badge';
import styles from './discover.module.css';

/** Many names end in a bare "mcp", which says nothing without its namespace. */
export function titleOf({ title, name }: RegistryEntry): string {
  const product = name.slice(name.indexOf('/') + 1);
  return title ?? (/^(mcp|server|[-_])+$/i.test(product) ? name : product);
}

export function EntryMarks({ result }: { result: RegistryResult }): ReactNode {
  const t = useT();
  return (
    <>
      {result.installedAs !== null && (
        <Badge tone="success" icon={Check}>
          {t('discover:installed')}
        </Badge>
      )}
      {result.deprecated && <Badge tone="warning">{t('discover:deprecated')}</Badge>}
    </>
  );
}

/** It has no tick, because a namespace proves who published an entry and nothing about the entry. */
export function PublisherName({ result, whole }: { result: RegistryResult; whole?: boolean }): ReactNode {
  const { publisher, isNamesake } = result;
  const t = useT();
  const Icon = publisher.kind === 'github' ? AtSign : Globe;
  return (
    <span className={styles.publisher}>
      <Icon />
      {/* A domain's owner is at its end, so that is never the part that is cut. */}
      <span className={whole ? styles.prose : styles.cutAtStart}>
        <bdi>{publisher.name}</bdi>
      </span>
      {isNamesake && <Badge tone="accent">{t('discover:publisher.namesake')}</Badge>}
    </span>
  );
}
