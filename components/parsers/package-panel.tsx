'use client';

import { useMutation } from '@tanstack/react-query';
import { toast } from 'sonner';
import { FileField } from '@/components/ui/fields';
import { formatBytes } from '@/components/ui/format';
import { SidePanelForm } from '@/components/ui/side-panel-form';
import { useFields } from '@/components/ui/use-fields';
import { LIMITS } from '@/server/core/limits';
import { exactText, readJsonFile, type Submission, signatureSchema } from '@/server/core/parser-package';
import { decodeText } from '@/server/core/text';
import { type Parser, titleOf } from './parser';

type Chosen = Record<keyof Submission, File[]>;

async function bytesOf(file: File) {
  if (file.size > LIMITS.parserBundleBytes)
    throw new Error(`${file.name} is larger than ${formatBytes(LIMITS.parserBundleBytes)}.`);
  return new Uint8Array(await file.arrayBuffer());
}

const textOf = async ([file]: File[]) => (file ? exactText(await bytesOf(file), file.name) : '');

async function read({ manifest, source, samples, signature }: Chosen): Promise<Submission> {
  return {
    manifest: await textOf(manifest),
    source: await textOf(source),
    samples: await Promise.all(
      samples.map(async (file) => ({ sourcePath: file.name, content: decodeText(await bytesOf(file)) })),
    ),
    signature:
      signature.length > 0 ? readJsonFile('signature', signatureSchema, await textOf(signature)) : undefined,
  };
}

interface PackagePanelProps {
  title: string;
  description: string;
  submitLabel: string;
  withSignature?: boolean;
  send: (submission: Submission) => Promise<Omit<Parser, 'pauses'>>;
  onClose: () => void;
}

export function PackagePanel({ withSignature, send, ...panel }: PackagePanelProps) {
  const { values, bind } = useFields<Chosen>({ manifest: [], source: [], samples: [], signature: [] });
  const { mutate, isPending, error } = useMutation({
    mutationFn: async () => send(await read(values)),
    onSuccess: (parser) => {
      toast.success(`${titleOf(parser)} ${parser.status === 'approved' ? 'is in use' : 'awaits review'}`);
      panel.onClose();
    },
  });
  return (
    <SidePanelForm {...panel} onSubmit={() => mutate()} pending={isPending} error={error}>
      <FileField
        {...bind('manifest')}
        required
        label="Manifest"
        hint="parser.json: its id, version and file patterns."
      />
      <FileField
        {...bind('source')}
        required
        label="Bundle"
        hint={`parser.js: one ES module with no imports, of up to ${formatBytes(LIMITS.parserBundleBytes)}.`}
      />
      <FileField
        {...bind('samples')}
        multiple
        label="Samples"
        hint={`Up to ${LIMITS.parserSamples} files for the dry run. Operators and auditors can read them.`}
      />
      {withSignature && (
        <FileField
          {...bind('signature')}
          label="Signature"
          hint="parser.sig, if there is one. A trusted publisher's signature needs no review."
        />
      )}
    </SidePanelForm>
  );
}
