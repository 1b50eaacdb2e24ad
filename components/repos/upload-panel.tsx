'use client';

import { useMutation } from '@tanstack/react-query';
import { sumBy, uniq } from 'es-toolkit';
import { Upload } from 'lucide-react';
import { useId } from 'react';
import { client } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { Button } from '@/components/ui/button';
import { RadioGroup } from '@/components/ui/choice-fields';
import { TextField } from '@/components/ui/fields';
import { formatBytes } from '@/components/ui/format';
import { SidePanelForm } from '@/components/ui/side-panel-form';
import { useFields } from '@/components/ui/use-fields';
import { usePanel } from '@/components/ui/use-panel';
import { LIMITS } from '@/server/core/limits';
import { FilePicker } from './file-picker';
import { folderPrefix } from './paths';
import { isTooLarge, readUploads } from './read-uploads';
import { type Repo, useRepos, useUnlessWritable } from './repo';
import { UploadResult } from './upload-result';

const VISIBILITY_OPTIONS = [
  { value: 'team', label: 'Team', hint: "For the tenant's members and tokens." },
  { value: 'private', label: 'Private', hint: 'For you alone, apart from any team repo of the same name.' },
] as const;

interface UploadTarget {
  /** The repo being viewed. Without one, the user names it. */
  repo?: Repo;
  folder?: string;
}

function unlessSendable(files: File[]) {
  if (files.length === 0) return 'Choose at least one file.';
  if (sumBy(files, (file) => (isTooLarge(file) ? 0 : file.size)) < LIMITS.pushBodyBytes) return undefined;
  return `One upload holds up to ${formatBytes(LIMITS.pushBodyBytes)}. Send fewer files, or use the CLI.`;
}

function RepoSuggestions({ id }: { id: string }) {
  const unlessWritable = useUnlessWritable();
  const writable = useRepos().data?.items.filter((repo) => !unlessWritable(repo)) ?? [];
  return (
    <datalist id={id}>
      {uniq(writable.map(({ repoSlug }) => repoSlug)).map((name) => (
        <option key={name} value={name} />
      ))}
    </datalist>
  );
}

function UploadPanel({ repo, folder = '', onClose }: UploadTarget & { onClose: () => void }) {
  const { slug: tenant } = useTenant();
  const suggestionsId = useId();
  const { values, bind } = useFields({
    repoSlug: '',
    visibility: repo?.visibility ?? 'team',
    folder,
    files: [] as File[],
  });
  const upload = useMutation({
    mutationFn: async () =>
      client.ingest.mutate({
        tenant,
        repoSlug: repo?.repoSlug ?? values.repoSlug.trim(),
        visibility: values.visibility,
        ...(await readUploads(values.files, values.folder === folder ? folder : folderPrefix(values.folder))),
        // The report follows the embedding from here.
        waitMs: 0,
      }),
  });
  if (upload.data)
    return <UploadResult summary={upload.data} chosen={values.files.length} onClose={onClose} />;

  return (
    <SidePanelForm
      title="Upload files"
      description={repo && `Into the ${repo.visibility} repo ${repo.repoSlug}.`}
      submitLabel="Upload"
      unavailable={unlessSendable(values.files)}
      pending={upload.isPending}
      error={upload.error}
      onClose={onClose}
      onSubmit={upload.mutate}
    >
      {!repo && (
        <>
          <TextField
            label="Repo"
            hint="An existing repo, or a name for a new one."
            list={suggestionsId}
            maxLength={LIMITS.repoSlugCharacters}
            pattern=".*\S.*"
            required
            mono
            {...bind('repoSlug')}
          />
          <RepoSuggestions id={suggestionsId} />
          <RadioGroup label="Visibility" options={VISIBILITY_OPTIONS} {...bind('visibility')} />
        </>
      )}
      <TextField
        label="Folder"
        hint="Such as docs/guides. Leave it empty for the top."
        mono
        {...bind('folder')}
      />
      <FilePicker {...bind('files')} />
      <p className="text-muted text-xs">
        A stored file with the same path is replaced. A later CLI push to this repo deletes what its folder
        does not hold, uploads included.
      </p>
    </SidePanelForm>
  );
}

export function UploadButton({ unavailable, ...target }: UploadTarget & { unavailable: string | undefined }) {
  const panel = usePanel('upload');
  return (
    <>
      <Button variant="primary" icon={Upload} unavailable={unavailable} onClick={panel.open}>
        Upload files
      </Button>
      {panel.isOpen && !unavailable && <UploadPanel {...target} onClose={panel.close} />}
    </>
  );
}
