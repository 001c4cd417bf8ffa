export const PROXY_PORT_VARIABLE = 'TALARIA_SANDBOX_PROXY';

/**
 * Loaded into every Node process in a sandbox. Node ignores `HTTPS_PROXY`, so this leads each TCP socket through the
 * proxy before its owner hears that it is connected: `fetch`, `https`, WebSockets and database drivers alike.
 * It only makes things work. A process that does without it has no network.
 */
export const NODE_PRELOAD = String.raw`'use strict';
const fs = require('node:fs');
const net = require('node:net');
const proxyPort = Number(process.env.${PROXY_PORT_VARIABLE});
const connect = net.Socket.prototype.connect;

// What listens in the sandbox itself, such as a browser that the server started, is reached directly.
function listensHere(port) {
  const listening = new RegExp(':' + port.toString(16).padStart(4, '0') + ' \\w+:0000 0A ', 'i');
  const tables = ['/proc/net/tcp', '/proc/net/tcp6'].filter((table) => fs.existsSync(table));
  return tables.some((table) => listening.test(fs.readFileSync(table, 'latin1')));
}

// It works on the bare descriptor, a byte at a time, so that TLS and the socket's owner miss nothing that follows.
function tunnel(socket, fd, host, port, done) {
  const target = (net.isIPv6(host) ? '[' + host + ']' : host) + ':' + port;
  const byte = Buffer.alloc(1);
  let [answer, asked, wait] = ['', false, 0];
  (function step() {
    if (socket.destroyed) return;
    try {
      asked ||= fs.writeSync(fd, 'CONNECT ' + target + ' HTTP/1.1\r\nHost: ' + target + '\r\n\r\n') > 0;
      while (!answer.endsWith('\r\n\r\n') && fs.readSync(fd, byte) > 0) answer += byte.toString('latin1');
    } catch (error) {
      return error.code === 'EAGAIN' ? setTimeout(step, Math.min(++wait, 20)) : socket.destroy(error);
    }
    const status = answer.split(' ')[1];
    if (status === '200') return done();
    const error = new Error('connect ECONNREFUSED ' + target + (status === '403' ? ' (blocked by the sandbox)' : ''));
    socket.destroy(Object.assign(error, { code: 'ECONNREFUSED', syscall: 'connect', address: host, port }));
  })();
}

// Bun and Deno use the proxy by themselves.
if (proxyPort && !process.versions.bun && !process.versions.deno) {
  net.Socket.prototype.connect = function (...given) {
    const args = Array.isArray(given[0]) ? given[0] : given;
    const options =
      typeof args[0] === 'object' ? args[0] : { port: args[0], host: typeof args[1] === 'string' && args[1] };
    const [host, port] = [options?.host || 'localhost', Number(options?.port)];
    const isLocal = /^(localhost|127\.[\d.]+|::1?|0\.0\.0\.0)$/i.test(host);
    if (!port || options.path || (isLocal && (port === proxyPort || listensHere(port))))
      return connect.apply(this, given);

    const toProxy = { ...options, host: '127.0.0.1', port: proxyPort, localAddress: undefined };
    connect.call(this, toProxy, args.find((arg) => typeof arg === 'function'));
    const handle = this._handle;
    handle.connect = (request, ...address) => {
      const { oncomplete } = request;
      request.oncomplete = (status, ...rest) => {
        const done = () => oncomplete.call(request, status, ...rest);
        return status === 0 ? tunnel(this, handle.fd, host, port, done) : done();
      };
      delete handle.connect;
      return handle.connect(request, ...address);
    };
    return this;
  };
}
`;
