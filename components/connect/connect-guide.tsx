'use client';

import { parseAsStringLiteral, useQueryState } from 'nuqs';
import { useState } from 'react';
import { tenantPath } from '@/components/console/navigation';
import { useMe } from '@/components/console/session';
import { useTenant } from '@/components/console/tenant';
import { Callout } from '@/components/ui/callout';
import { Card } from '@/components/ui/card';
import { TextField } from '@/components/ui/fields';
import { LinkTabs } from '@/components/ui/link-tabs';
import { PageHeader } from '@/components/ui/page-header';
import { Snippet } from '@/components/ui/snippet';
import { LIMITS } from '@/server/core/limits';
import { EXAMPLE_REPO } from './commands';
import { GUIDES } from './recipes';
import { TokenLinks } from './token-links';

const GUIDE_NAMES = Object.keys(GUIDES) as (keyof typeof GUIDES)[];

const isLoopback = (url: string) => /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);

export function ConnectGuide() {
  const { serverUrl } = useMe();
  const { slug: tenant, role } = useTenant();
  const [guide] = useQueryState('guide', parseAsStringLiteral(GUIDE_NAMES).withDefault('cli'));
  // Not in the URL, so that a link from someone else cannot put words into a command.
  const [repo, setRepo] = useState('');
  const recipes = GUIDES[guide].recipes({ serverUrl, tenant, repo: repo.trim() || EXAMPLE_REPO });
  const tabs = GUIDE_NAMES.map((name) => ({
    label: GUIDES[name].label,
    href: tenantPath(tenant, `/connect?guide=${name}`),
    current: name === guide,
  }));

  return (
    <>
      <PageHeader
        title="Connect"
        description="Set-up for your tools and agents, filled in for this tenant."
      />
      <div className="grid items-start gap-5 xl:grid-cols-[19rem_minmax(0,1fr)]">
        <div className="grid gap-4 md:max-xl:grid-cols-2 xl:sticky xl:top-7">
          <Card title="Your details">
            <div className="flex flex-col gap-4">
              <dl className="[&_dd]:wrap-anywhere [&_dd]:font-mono [&_dd]:text-muted [&_dd]:text-xs/5 [&_dt]:font-medium">
                <dt>Server</dt>
                <dd>{serverUrl}</dd>
                <dt className="mt-3">Tenant</dt>
                <dd>{tenant}</dd>
              </dl>
              <TextField
                name="repo"
                label="Repo name"
                hint="Such as acme/api. The first push makes it."
                placeholder={EXAMPLE_REPO}
                maxLength={LIMITS.repoSlugCharacters}
                mono
                value={repo}
                onChange={setRepo}
              />
            </div>
          </Card>
          <Card title="A token">
            <p className="mb-3 text-muted">
              A personal token acts as you. An agent token, which an admin makes, has a name of its own and
              suits CI. {role === 'reader' && 'As a reader, yours can search but not push.'}
            </p>
            <TokenLinks />
          </Card>
        </div>
        <div className="flex min-w-0 flex-col gap-4">
          <LinkTabs label="Guides" tabs={tabs} />
          {guide === 'ci' && isLoopback(serverUrl) && (
            <Callout tone="warning" title="A hosted runner cannot reach this address">
              An operator can give the server a public one by setting BULKHEAD_URL.
            </Callout>
          )}
          {recipes.map(({ title, description, snippets }) => (
            <Card key={title} title={title} description={description}>
              <div className="flex flex-col gap-3">
                {snippets.map((snippet) => (
                  <Snippet key={snippet.title} {...snippet} />
                ))}
              </div>
            </Card>
          ))}
        </div>
      </div>
    </>
  );
}
