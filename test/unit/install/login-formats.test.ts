import { expect, test } from 'vitest';
import { loginFormat } from '#node/install/login-item/formats';

const launch = {
  command: '/my apps/talaria',
  args: ['start-host'],
  env: { TALARIA_HOME: '/R&D <100%>/$家' },
};

test('a desktop entry quotes each word', () => {
  const { path, text } = loginFormat('linux');
  expect(path('talaria', '/h', {})).toBe('/h/.config/autostart/talaria.desktop');
  expect(path('talaria', '/h', { XDG_CONFIG_HOME: '/c' })).toBe('/c/autostart/talaria.desktop');
  expect(text('talaria', launch)).toContain(
    String.raw`Exec=env "TALARIA_HOME=/R&D <100%%>/\\$家" "/my apps/talaria" "start-host"`,
  );
});

test('a launch agent keeps text as text', () => {
  const { path, text } = loginFormat('darwin');
  expect(path('talaria', '/h', {})).toBe('/h/Library/LaunchAgents/app.talaria.plist');
  const plist = text('talaria', launch);
  expect(plist).toContain(
    '<array>\n<string>/my apps/talaria</string>\n<string>start-host</string>\n</array>',
  );
  expect(plist).toContain('<key>TALARIA_HOME</key><string>/R&#38;D &#60;100%&#62;/$家</string>');
});

test('a startup script expands nothing', () => {
  const { path, text } = loginFormat('win32');
  expect(path('talaria', '/h', { APPDATA: '/r' })).toBe(
    '/r/Microsoft/Windows/Start Menu/Programs/Startup/talaria.cmd',
  );
  expect(text('talaria', launch)).toContain(
    'set "TALARIA_HOME=/R&D <100%%>/$家"\r\nstart "Talaria" /min "/my apps/talaria" "start-host"\r\n',
  );
});
