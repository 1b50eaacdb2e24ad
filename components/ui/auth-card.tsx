import type { ReactNode } from 'react';
import { DocumentTitle } from './document-title';
import { Logo } from './logo';

interface AuthCardProps {
  title: string;
  description?: ReactNode;
  footer?: ReactNode;
  children: ReactNode;
}

/** A whole page, for use outside the shell: sign-in, set-up, invitations. */
export function AuthCard({ title, description, footer, children }: AuthCardProps) {
  return (
    <main className="wrap-anywhere mx-auto flex min-h-dvh max-w-104 flex-col items-center justify-center gap-6 px-4 pt-10 pb-[12dvh]">
      <DocumentTitle title={title} />
      <Logo />
      <div className="flex w-full flex-col gap-5 rounded-xl border bg-surface p-6">
        <div>
          <h1 className="font-semibold text-lg tracking-tight">{title}</h1>
          {description && <div className="mt-1 text-muted">{description}</div>}
        </div>
        {children}
      </div>
      {footer && <div className="text-center text-muted text-xs">{footer}</div>}
    </main>
  );
}
