import type { RemoteEndpoint } from '#shared/config';
import { failure, FailureError } from '#shared/failure';
import { say } from '#shared/message';
import type { Network } from '#core/base/network';
import { failureIn } from '../failures';

const HUNG_UP = /other side closed|ECONNRESET|EPIPE/;

/**
 * Under TLS 1.3 the client's handshake is over before the server looks at its certificate, and some servers then
 * hang up with no alert. All that tells this from a lost connection is that no request was ever answered.
 */
export async function explainingHangUps<Result>(
  network: Network,
  endpoint: RemoteEndpoint,
  connect: (network: Network) => Promise<Result>,
): Promise<Result> {
  const url = URL.parse(endpoint.url);
  if (url?.protocol !== 'https:') return connect(network);
  let answers = 0;
  const withTls: Network['withTls'] = async (...settings) => {
    const fetch = await network.withTls(...settings);
    return async (...request) => {
      const response = await fetch(...request);
      answers++;
      return response;
    };
  };
  return connect({ ...network, withTls }).catch((error: unknown) => {
    const { cause, evidence } = failureIn(error);
    if (answers > 0 || cause !== 'connection-lost' || !HUNG_UP.test(evidence.join())) throw error;
    throw new FailureError({
      ...failure('tls', {}, evidence),
      summary: say('failures:tls.hungUp', { host: url.host }),
      nextStep: say('failures:tls.clientCertificate'),
    });
  });
}
