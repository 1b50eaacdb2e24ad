import { parse } from 'cookie';
import { decode } from 'next-auth/jwt';
import type { ServerSecrets } from '@/server/core/sealed';

/**
 * The cookie holds only the id of a session row; the row decides whether it still counts. A retired secret
 * opens none: the audit log shows those ids, so whoever has both could make anyone's cookie.
 */
export function sessionCookies(publicUrl: string, { current, second }: ServerSecrets) {
  const secure = publicUrl.startsWith('https:');
  const name = `${secure ? '__Host-' : ''}bulkhead.session`;

  const claimsOf = (token: string | undefined) =>
    decode({ token, secret: current }).catch((error) =>
      second ? decode({ token, secret: second }) : Promise.reject(error),
    );

  return {
    secret: current,
    definition: { name, options: { httpOnly: true, sameSite: 'lax', path: '/', secure } } as const,
    /** For next-auth, which reads the cookie too. */
    jwt: { decode: ({ token }: { token?: string }) => claimsOf(token) },

    async sessionIdIn(cookieHeader: string | undefined): Promise<string | undefined> {
      const token = cookieHeader && parse(cookieHeader)[name];
      const claims = token ? await claimsOf(token).catch(() => null) : null;
      return claims?.sub;
    },
  };
}

export type SessionCookies = ReturnType<typeof sessionCookies>;
