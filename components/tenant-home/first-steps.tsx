'use client';

import type { ReactNode } from 'react';
import { downloadCommand, environmentCommand, pushCommand } from '@/components/connect/commands';
import { TokenLinks } from '@/components/connect/token-links';
import { tenantPath } from '@/components/console/navigation';
import { useMe } from '@/components/console/session';
import { useTenant } from '@/components/console/tenant';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { Snippet } from '@/components/ui/snippet';

function Step({ title, children }: { title: string; children: ReactNode }) {
  return (
    <li className="flex gap-3 [counter-increment:step] before:grid before:size-6 before:shrink-0 before:place-items-center before:rounded-full before:bg-accent-soft before:font-medium before:text-accent before:text-xs before:content-[counter(step)]">
      <div className="flex min-w-0 max-w-3xl flex-1 flex-col gap-2">
        <h3 className="font-medium leading-6">{title}</h3>
        {children}
      </div>
    </li>
  );
}

export function FirstSteps() {
  const { slug, unless } = useTenant();
  const { serverUrl } = useMe();
  return (
    <Card title="First steps" description="Nothing has been pushed to this tenant yet.">
      <ol className="flex flex-col gap-5 [counter-reset:step]">
        <Step title="Make a token with the kb:write scope">
          <TokenLinks />
        </Step>
        <Step title="Get the CLI, which needs Node 26 or later">
          <Snippet code={downloadCommand(serverUrl)} command />
          <Snippet code={environmentCommand(serverUrl)} command />
        </Step>
        <Step title="Push from the top of a repository">
          <Snippet code={pushCommand(slug)} command />
          {!unless('kb:write') && (
            <p className="text-muted">
              Or{' '}
              <Link href={tenantPath(slug, '/repos?panel=upload')} className="link">
                upload files
              </Link>{' '}
              from the browser.
            </p>
          )}
        </Step>
      </ol>
    </Card>
  );
}
