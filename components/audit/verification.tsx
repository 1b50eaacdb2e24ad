'use client';

import { useMutation } from '@tanstack/react-query';
import { FileCheck, ShieldCheck } from 'lucide-react';
import { useRef } from 'react';
import type { Outputs } from '@/components/console/api';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { DownloadButton } from '@/components/ui/download-button';
import { describeFault, readHeads } from '@/server/core/audit-heads';
import { counted } from '@/server/core/counted';
import { auditApi } from './audit-api';

async function headsIn(file: File, tenant: string | undefined) {
  const heads = readHeads(await file.text());
  // The server ignores other chains' heads, so such a file would pass without proving anything.
  if (tenant && !heads.some((head) => head?.chain === tenant)) {
    throw new Error(`That file holds no chain head of ${tenant}.`);
  }
  return heads;
}

export function Verification({ tenant }: { tenant?: string }) {
  const calls = auditApi(tenant);
  const picker = useRef<HTMLInputElement>(null);
  const verify = useMutation({
    mutationFn: async (file: File | null) => calls.verify(file ? await headsIn(file, tenant) : []),
  });

  return (
    <section aria-label="Integrity" className="flex flex-col gap-3 rounded-lg border bg-surface px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-6 gap-y-3">
        <div className="grow basis-72">
          <h2 className="font-semibold">Integrity</h2>
          <p className="text-muted text-xs">
            Each row's hash covers the one before. Keep the heads elsewhere, and a cut-off or rewritten chain
            shows too.
          </p>
        </div>
        <div className="flex flex-wrap gap-2">
          <DownloadButton
            stem={`${tenant ?? 'bulkhead'}-audit-heads`}
            extension="json"
            content={async () => [JSON.stringify(await calls.heads(), null, 2), '\n']}
          >
            Export heads
          </DownloadButton>
          <Button
            icon={FileCheck}
            loading={verify.isPending && verify.variables !== null}
            onClick={() => picker.current?.click()}
          >
            Check saved heads
          </Button>
          <Button
            variant="primary"
            icon={ShieldCheck}
            loading={verify.isPending && verify.variables === null}
            onClick={() => verify.mutate(null)}
          >
            Verify
          </Button>
        </div>
      </div>
      <input
        ref={picker}
        type="file"
        accept=".json,application/json"
        hidden
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) verify.mutate(file);
          // Or choosing the same file again would do nothing.
          target.value = '';
        }}
      />
      {verify.error && (
        <Callout tone="danger" role="alert" title="Nothing was verified">
          {verify.error.message}
        </Callout>
      )}
      {verify.data && <Verdict result={verify.data} fileName={verify.variables?.name} />}
    </section>
  );
}

function Verdict({
  result: { ok, rows, chains, faults },
  fileName,
}: {
  result: Outputs['audit']['verify'];
  fileName?: string;
}) {
  if (ok) {
    return (
      <Callout tone="success" role="status" title="The log is intact">
        Checked {counted(rows, 'row')} in {counted(chains, 'chain')}
        {fileName && `, and the heads saved in ${fileName}`}.
      </Callout>
    );
  }
  return (
    <Callout tone="danger" role="alert" title={`${counted(faults.length, 'chain is', 'chains are')} broken`}>
      <ul>
        {faults.map((fault) => (
          <li key={fault.chain}>{describeFault(fault)}</li>
        ))}
      </ul>
      <p className="text-muted text-xs">
        Only the first fault of a chain is named. The rows after it are unchecked.
      </p>
    </Callout>
  );
}
