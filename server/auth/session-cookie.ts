import { parse } from 'cookie';
import { decode } from 'next-auth/jwt';

/** The cookie holds only the id of a session row; the row decides whether it still counts. */
export function sessionCookies(publicUrl: string, secret: string) {
  const secure = publicUrl.startsWith('https:');
  const name = `${secure ? '__Host-' : ''}bulkhead.session`;
  return {
    secret,
    definition: { name, options: { httpOnly: true, sameSite: 'lax', path: '/', secure } } as const,

    async sessionIdIn(cookieHeader: string | undefined): Promise<string | undefined> {
      const token = cookieHeader && parse(cookieHeader)[name];
      const claims = token ? await decode({ token, secret }).catch(() => null) : null;
      return claims?.sub;
    },
  };
}

export type SessionCookies = ReturnType<typeof sessionCookies>;
