import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import tls, { type SecureContext } from 'node:tls';
import type { TlsSettings } from '#shared/config';
import { messageOf } from '#shared/errors';
import { failure, FailureError } from '#shared/failure';
import type { Environment } from '../processes/environment';

export interface TlsOptions {
  secureContext?: SecureContext;
  rejectUnauthorized?: boolean;
}

const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/** Electron's Node can ask the operating system. Node 20 cannot, and has only the usual files. */
async function systemCertificates(env: Environment): Promise<string[]> {
  const node: { rootCertificates: readonly string[]; getCACertificates?: (store: 'system') => string[] } =
    tls;
  const fromStore = node.getCACertificates?.('system');
  const files = [env.SSL_CERT_FILE, env.NODE_EXTRA_CA_CERTS, ...(fromStore ? [] : SYSTEM_BUNDLES)];
  const fromFiles = await Promise.all(
    files.filter((file) => file !== undefined).map((file) => readFile(file, 'utf8').catch(() => '')),
  );
  return [...node.rootCertificates, ...(fromStore ?? []), ...fromFiles];
}

async function blaming<T>(file: string, use: () => T | Promise<T>): Promise<T> {
  try {
    return await use();
  } catch (error) {
    throw new FailureError(failure('tls-file', { file, reason: messageOf(error) }));
  }
}

/** Node skips what it cannot parse in a CA file without a word, so each file is parsed here first. */
function readPem(file: string, parse: (pem: string) => unknown): Promise<string> {
  return blaming(file, async () => {
    const pem = await readFile(file, 'utf8');
    parse(pem);
    return pem;
  });
}

const readCertificate = (file: string): Promise<string> => readPem(file, (pem) => new X509Certificate(pem));

/** Turns a server's TLS settings into options for its sockets. */
export function createTrust(env: Environment): (settings: TlsSettings) => Promise<TlsOptions> {
  // Parsing some 300 certificates takes time and memory, so servers with no files of their own share the result.
  let shared: Promise<SecureContext> | undefined;

  async function contextFor({
    ssl_verify,
    client_cert,
    client_key,
    client_key_passphrase,
  }: TlsSettings): Promise<SecureContext> {
    const ca = await (typeof ssl_verify === 'string' ? readCertificate(ssl_verify) : systemCertificates(env));
    if (client_cert === null) return tls.createSecureContext({ ca });
    // One file may hold both the certificate and its key.
    const keyFile = client_key ?? client_cert;
    const cert = await readCertificate(client_cert);
    const passphrase = client_key_passphrase ?? undefined;
    const key = await readPem(keyFile, (pem) => createPrivateKey({ key: pem, passphrase }));
    return blaming(keyFile, () => tls.createSecureContext({ ca, cert, key, passphrase }));
  }

  return async (settings) => {
    const isUsual = typeof settings.ssl_verify !== 'string' && settings.client_cert === null;
    const secureContext = await (isUsual ? (shared ??= contextFor(settings)) : contextFor(settings));
    return { secureContext, rejectUnauthorized: settings.ssl_verify !== false };
  };
}
