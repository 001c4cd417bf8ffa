/** The layers that each layer may import, besides itself. */
const LAYERS = {
  shared: [],
  renderer: ['shared'],
  'electron/core': ['shared'],
  'electron/node': ['electron/core', 'shared'],
  'electron/cli': ['electron/node', 'electron/core', 'shared'],
  'electron/preload': ['shared'],
  'electron/main': ['electron/preload', 'electron/node', 'electron/core', 'shared'],
};

const rule = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    ...Object.entries(LAYERS).map(([layer, below]) =>
      rule(
        `layer-${layer.replace('/', '-')}`,
        { path: `^${layer}/` },
        {
          path: '^(electron|renderer|shared|build|test)/',
          // The window shows the app's icon.
          pathNot: [`^(${[layer, ...below].join('|')})/`, '^build/icons/'],
        },
      ),
    ),
    rule('no-cycles', {}, { circular: true }),
    rule('no-unresolved-imports', {}, { couldNotResolve: true }),
    rule(
      'electron-only-in-the-app',
      { pathNot: '^electron/(main|preload)/' },
      { path: 'node_modules/electron/' },
    ),
    rule(
      'no-node-in-the-window',
      { path: '^(renderer|shared|electron/preload)/' },
      { dependencyTypes: ['core'] },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'node', 'default', 'types'],
    },
  },
};
