export default {
  entry: [
    'electron/{main,preload,cli}/index.ts',
    'build/install.mjs',
    'renderer/main.tsx',
    'test/support/run/*.ts',
    'test/agents/support/setup.ts',
    // Tests start these as programs.
    'test/fixtures/*.{js,mjs}',
    'test/fixtures/processes/*',
    'test/bench/**/*.mjs',
    'test/conformance/driver.ts',
    'test/conformance/server/{legacy,stateless}.mjs',
  ],
  project: ['{build,electron,renderer,shared,test}/**/*.{ts,tsx,js,mjs}'],
  ignoreExportsUsedInFile: { interface: true, type: true },
  ignoreBinaries: ['gio', 'openssl', 'pngquant', 'taskkill.exe', 'unshare', 'xdotool'],
  // Other processes load these by their path.
  ignoreDependencies: [
    'keytar',
    '@modelcontextprotocol/(conformance|server-(everything|filesystem|memory|system-monitor))',
  ],
};
