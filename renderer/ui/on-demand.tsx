import { useEffect, useState, type ComponentType, type ReactNode } from 'react';

/**
 * For a component that brings a large library, which is then loaded when it is first shown. React's `lazy` would do,
 * but once it has had to wait it holds the content back for 300 ms, and a file on disk takes a tenth of that.
 */
export function onDemand<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): ComponentType<Props> {
  let loaded: { Component: ComponentType<Props> } | undefined;

  return function OnDemand(props: Props): ReactNode {
    const [code, setCode] = useState(loaded);
    const [failed, setFailed] = useState<{ error: unknown }>();
    useEffect(() => {
      load().then(
        (Component) => setCode((loaded ??= { Component })),
        (error: unknown) => setFailed({ error }),
      );
    }, []);
    if (failed) throw failed.error;
    return code && <code.Component {...props} />;
  };
}
