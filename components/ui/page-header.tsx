import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { DocumentTitle } from './document-title';
import { Link } from './link';

interface PageHeaderProps {
  title: string;
  description?: ReactNode;
  /** The pages above this one, outermost first. */
  breadcrumbs?: readonly { label: string; href: string }[];
  badges?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ title, description, breadcrumbs, badges, actions }: PageHeaderProps) {
  return (
    <header className="flex flex-wrap items-start justify-between gap-x-6 gap-y-3">
      <DocumentTitle title={title} />
      <div className="wrap-anywhere flex min-w-0 grow basis-72 flex-col gap-1">
        {breadcrumbs && (
          <nav aria-label="Breadcrumb">
            <ol className="flex flex-wrap items-center gap-1 text-muted">
              {breadcrumbs.map(({ label, href }) => (
                <li key={href} className="flex items-center gap-1">
                  <Link href={href} className="rounded-xs py-0.5 hover:text-ink hover:underline">
                    {label}
                  </Link>
                  <ChevronRight aria-hidden className="size-3.5 shrink-0" />
                </li>
              ))}
            </ol>
          </nav>
        )}
        <div className="flex flex-wrap items-center gap-x-2.5 gap-y-1">
          <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
          {badges}
        </div>
        {description && <div className="max-w-2xl text-muted">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </header>
  );
}
