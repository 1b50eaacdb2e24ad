'use client';

import { Download } from 'lucide-react';
import { useState } from 'react';
import { toast } from 'sonner';
import { allPages } from './all-pages';
import { Button, type ButtonProps } from './button';

/** Long enough for a browser that first asks where to save. */
const KEEP_FILE_MS = 60_000;

interface DownloadButtonProps extends Omit<ButtonProps, 'content'> {
  /** The file is saved as `<stem>-<date>.<extension>`. */
  stem: string;
  extension: 'csv' | 'json';
  content: () => Promise<string[]>;
}

export function DownloadButton({ stem, extension, content, ...button }: DownloadButtonProps) {
  const [loading, setLoading] = useState(false);

  async function download() {
    setLoading(true);
    try {
      const href = URL.createObjectURL(new Blob(await content()));
      const name = `${stem}-${new Date().toISOString().slice(0, 10)}.${extension}`;
      Object.assign(document.createElement('a'), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
    } catch (error) {
      toast.error('Nothing was saved', { description: error instanceof Error ? error.message : undefined });
    } finally {
      setLoading(false);
    }
  }

  return <Button icon={Download} {...button} loading={loading} onClick={download} />;
}

type FetchCsvPage = (cursor: string | undefined) => Promise<{ csv: string; nextCursor: string | null }>;

export function ExportCsvButton({ stem, fetchPage }: { stem: string; fetchPage: FetchCsvPage }) {
  return (
    <DownloadButton
      stem={stem}
      extension="csv"
      content={async () => (await allPages(fetchPage)).map(({ csv }) => csv)}
    >
      Export CSV
    </DownloadButton>
  );
}
