import { randomBytes } from 'node:crypto';
import { type IncomingMessage, Server, type ServerResponse } from 'node:http';
import { attempt, once } from 'es-toolkit';
import type { RequestOrigin } from '@/server/core/grant';
import { PACKAGE_ROOT } from '@/server/core/package-files';
import { signInRequests } from '@/server/core/request-context';
import type { Settings } from '@/server/core/settings';
import { sendJson } from './door';

const SIGN_IN_FORMS = /^\/api\/auth\/(signin|signout|callback|session)(\/\w+)?$/;
const SIGN_IN_BODY_BYTES = 16 * 1024;

// Styles may be inline, because highlighting and Radix set them on elements. Scripts may not.
const contentSecurityPolicy = (nonce: string) =>
  [
    "default-src 'none'",
    `script-src 'nonce-${nonce}' 'strict-dynamic'`,
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; ');

/** The console and next-auth, both served by Next.js. It is loaded when the first page is asked for. */
export function createPages(settings: Settings) {
  process.env.NEXTAUTH_URL = settings.url;
  process.env.NEXT_TELEMETRY_DISABLED = '1';

  const load = once(async () => {
    const { default: next } = await import('next');
    // Given no server, Next.js takes every request with an Upgrade header from ours, and leaves it unanswered.
    const httpServer = new Server();
    const app = next({
      dir: PACKAGE_ROOT,
      hostname: settings.host,
      port: settings.port,
      httpServer,
    });
    await app.prepare();
    return app.getRequestHandler();
  });

  return async (path: string, request: IncomingMessage, response: ServerResponse, origin: RequestOrigin) => {
    const { method = '', headers } = request;
    // Next.js would answer with a 500, and log nothing.
    if (attempt(() => decodeURIComponent(path))[0])
      return sendJson(response, 400, {
        message: 'The path is not valid percent-encoding.',
        code: 'BAD_REQUEST',
      });
    // Pages only render: there are no server actions, so nothing but sign-in takes a body.
    if (!['GET', 'HEAD'].includes(method)) {
      // next-auth has a route that writes anyone's text to the log.
      if (!SIGN_IN_FORMS.test(path))
        return sendJson(response, 404, { message: 'Not found', code: 'NOT_FOUND' });
      if (!(Number(headers['content-length']) <= SIGN_IN_BODY_BYTES)) {
        return sendJson(response, 413, {
          message: 'A sign-in needs a Content-Length of at most 16 KiB.',
          code: 'PAYLOAD_TOO_LARGE',
        });
      }
    }
    // Next.js rebuilds a page for whoever sends the build's key in this, and a packaged build's key is public.
    delete headers['x-prerender-revalidate'];
    const nonce = randomBytes(16).toString('base64');
    const policy = contentSecurityPolicy(nonce);
    // Next.js takes the nonce for its own scripts from the request's copy.
    Object.assign(headers, { 'content-security-policy': policy, 'x-nonce': nonce });
    response.setHeader('content-security-policy', policy);
    const render = await load();
    await signInRequests.run({ ...origin, userAgent: headers['user-agent'] ?? '' }, () =>
      render(request, response),
    );
  };
}

export type Pages = ReturnType<typeof createPages>;
