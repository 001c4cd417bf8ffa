import type { ReactNode } from 'react';

const ICON = new URL('../../build/icons/app.svg', import.meta.url).href;

export function Logo({ size }: { size: number }): ReactNode {
  return <img src={ICON} alt="" width={size} height={size} draggable={false} />;
}
