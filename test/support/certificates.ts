import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A throwaway authority, with a certificate for a server on 127.0.0.1 and one for a client. Needs `openssl`. */
export function createCertificates() {
  const folder = mkdtempSync(join(tmpdir(), 'certificates-'));
  const issue = (name, ...extra) => {
    const [cert, key] = [join(folder, `${name}.pem`), join(folder, `${name}.key`)];
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2'.split(' ');
    execFileSync('openssl', [...request, '-subj', `/CN=${name}`, '-out', cert, '-keyout', key, ...extra], {
      stdio: 'pipe',
    });
    return { cert, key };
  };
  const authority = issue('authority');
  const signed = ['-CA', authority.cert, '-CAkey', authority.key];
  const server = issue('server', ...signed, '-addext', 'subjectAltName=IP:127.0.0.1');
  const serverOptions = {
    cert: readFileSync(server.cert),
    key: readFileSync(server.key),
    ca: readFileSync(authority.cert),
  };
  return { folder, authority, server, client: issue('client', ...signed), serverOptions };
}
