import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import getPort from 'get-port';
import Provider from 'oidc-provider';
import { TestServer } from './server';

const CLIENT = { client_id: 'bulkhead', client_secret: 'a secret: with/odd+characters%' };
const HOUR_SECONDS = 3600;

// Every provider signs with this key, so that only its issuer tells one's tokens from another's.
const SIGNING_KEY = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });

// The built-in page loads a font from the internet.
const LOGIN_PAGE =
  '<!doctype html><title>Provider</title><form><label>Account <input name="account"></label><button>Log in</button></form>';

/** The built-in store is shared by all providers in a process, which would know each other's tokens. */
function memoryAdapter() {
  const records = new Map();
  return {
    upsert: async (id, payload) => void records.set(id, payload),
    find: async (id) => records.get(id),
    findByUid: async (uid) => [...records.values()].find((payload) => payload.uid === uid),
    consume: async (id) => void Object.assign(records.get(id), { consumed: Date.now() / 1000 }),
    destroy: async (id) => void records.delete(id),
  };
}

/** A real OpenID provider on loopback. Whoever names an account on its login page is that account. */
export class TestProvider {
  /** Claims by subject. */
  accounts = new Map();

  static async start(serverUrl) {
    const provider = new TestProvider();
    provider.port = await getPort({ host: '127.0.0.1' });
    provider.issuer = `http://127.0.0.1:${provider.port}`;
    provider.serverUrl = serverUrl;
    provider.oidc = new Provider(provider.issuer, provider.configuration());
    await provider.listen();
    return provider;
  }

  configuration() {
    const lasting = ['AccessToken', 'IdToken', 'Grant', 'Interaction', 'Session'];
    return {
      adapter: memoryAdapter,
      clients: [{ ...CLIENT, redirect_uris: [`${this.serverUrl}/api/auth/callback/oidc`] }],
      jwks: { keys: [SIGNING_KEY] },
      cookies: { keys: [randomBytes(16).toString('hex')] },
      claims: { profile: ['name', 'groups'], email: ['email', 'email_verified'] },
      features: {
        devInteractions: { enabled: false },
        introspection: { enabled: true, allowedPolicy: () => true },
      },
      ttl: Object.fromEntries(lasting.map((model) => [model, HOUR_SECONDS])),
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...this.accounts.get(sub) }) }),
      extraTokenClaims: (_, { accountId }) => this.accounts.get(accountId),
    };
  }

  async listen() {
    const serve = this.oidc.callback();
    this.http = createServer((request, response) =>
      request.url.startsWith('/interaction/') ? this.logIn(request, response) : serve(request, response),
    );
    await once(this.http.listen(this.port, '127.0.0.1'), 'listening');
  }

  async logIn(request, response) {
    const accountId = new URL(request.url, this.issuer).searchParams.get('account');
    if (!accountId) return response.writeHead(200, { 'content-type': 'text/html' }).end(LOGIN_PAGE);
    const { params } = await this.oidc.interactionDetails(request, response);
    const grant = new this.oidc.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await this.oidc.interactionFinished(request, response, result);
  }

  async stop() {
    const closed = new Promise((resolve) => this.http.close(resolve));
    this.http.closeAllConnections();
    await closed;
  }

  /** `format` is "jwt" or "opaque". The token lasts an hour from `secondsAgo`. */
  async accessToken(accountId, { format, audience = this.serverUrl, secondsAgo = 0 }) {
    const iat = Math.floor(Date.now() / 1000) - secondsAgo;
    const client = await this.oidc.Client.find(CLIENT.client_id);
    const resourceServer = { audience, accessTokenFormat: format };
    return new this.oidc.AccessToken({
      accountId,
      client,
      resourceServer,
      iat,
      exp: iat + HOUR_SECONDS,
    }).save();
  }

  async idToken(sub) {
    const client = await this.oidc.Client.find(CLIENT.client_id);
    const token = new this.oidc.IdToken({ sub, ...this.accounts.get(sub) }, { client });
    token.scope = 'openid profile';
    return token.issue({ use: 'idtoken' });
  }
}

/** A provider, and a server that trusts it. */
export async function startWithProvider(settings) {
  const port = await getPort({ host: '127.0.0.1' });
  const provider = await TestProvider.start(`http://127.0.0.1:${port}`);
  const server = await TestServer.start({
    PORT: String(port),
    BULKHEAD_OIDC_ISSUER: provider.issuer,
    BULKHEAD_OIDC_CLIENT_ID: CLIENT.client_id,
    BULKHEAD_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    ...settings,
  });
  return { provider, server, dispose: () => Promise.all([server.dispose(), provider.stop()]) };
}
