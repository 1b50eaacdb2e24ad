'use client';

import { useQuery } from '@tanstack/react-query';
import { FileText } from 'lucide-react';
import { api, smoothly } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { browseHref } from '@/components/repos/repo';
import { DataTable } from '@/components/ui/data-table';
import { usePager } from '@/components/ui/pager';
import { Section } from '@/components/ui/section';
import { SidePanel } from '@/components/ui/side-panel';
import { type Parser, ParserFacts, StatusBadge, StatusNotices, titleOf } from './parser';

export function TenantParserPanel({ parser, onClose }: { parser: Parser; onClose: () => void }) {
  const { slug: tenant, unless } = useTenant();
  const pager = usePager('files');
  const showsFiles = parser.approvedAt !== null && !unless('kb:read');
  const files = useQuery(
    api.tenantParsers.files.queryOptions(
      { tenant, id: parser.id, cursor: pager.cursor },
      { ...smoothly, enabled: showsFiles },
    ),
  );

  function close() {
    pager.toFirst();
    onClose();
  }

  return (
    <SidePanel wide title={titleOf(parser)} description={<StatusBadge parser={parser} />} onClose={close}>
      <StatusNotices parser={parser} />
      <ParserFacts parser={parser} />
      {showsFiles && (
        <Section title="Files that it produced">
          <DataTable
            label="Files that it produced"
            query={files}
            columns={[
              {
                header: 'Path',
                mono: true,
                className: 'wrap-anywhere',
                cell: ({ sourcePath }) => sourcePath,
              },
              { header: 'Repo', mono: true, cell: ({ repoSlug }) => repoSlug },
              { header: 'Chunks', numeric: true, cell: ({ chunkCount }) => chunkCount },
            ]}
            rowId={({ scope, repoSlug, sourcePath }) => JSON.stringify([scope, repoSlug, sourcePath])}
            rowHref={(file) => browseHref(tenant, file, { file: file.sourcePath })}
            pager={pager}
            empty={{
              icon: FileText,
              title: 'No files',
              description: 'Nothing that you can read came from this version.',
            }}
          />
        </Section>
      )}
    </SidePanel>
  );
}
