'use client';

import { useQuery } from '@tanstack/react-query';
import { api, statusOf } from '@/components/console/api';
import { NotFound } from '@/components/console/dead-end';
import { Callout } from '@/components/ui/callout';
import { Card } from '@/components/ui/card';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { Decisions } from './decisions';
import { DryRun } from './dry-run';
import { PackageCode } from './package-code';
import { ParserFacts, StatusBadge, StatusNotices, titleOf } from './parser';
import { ProducedFiles } from './produced-files';

export function ParserReview({ id }: { id: string }) {
  const query = useQuery(api.parsers.get.queryOptions({ id }));
  if (statusOf(query.error) === 404) return <NotFound />;
  return (
    <QueryState query={query}>
      {(parser) => (
        <>
          <PageHeader
            title={titleOf(parser)}
            description={parser.description}
            breadcrumbs={[{ label: 'Parsers', href: '/parsers' }]}
            badges={<StatusBadge parser={parser} />}
            actions={<Decisions parser={parser} />}
          />
          {parser.fault && parser.status !== 'disabled' && (
            <Callout tone="danger" title="This version cannot run">
              It is refused because {parser.fault}.
            </Callout>
          )}
          <StatusNotices parser={parser} />
          <Card>
            <ParserFacts parser={parser} keyName={parser.keyName} />
          </Card>
          {parser.approvedAt && <ProducedFiles parser={parser} />}
          <div className="grid items-start gap-6 xl:grid-cols-[3fr_2fr]">
            <PackageCode parser={parser} />
            <DryRun parser={parser} />
          </div>
        </>
      )}
    </QueryState>
  );
}
