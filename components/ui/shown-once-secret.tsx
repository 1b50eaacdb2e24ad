import { Callout } from './callout';
import { CopyButton } from './copy-button';

interface ShownOnceSecretProps {
  /** What it is, in lower case: "token", "invitation link". */
  noun: string;
  secret: string;
}

export function ShownOnceSecret({ noun, secret }: ShownOnceSecretProps) {
  return (
    <div className="flex flex-col gap-3">
      <Callout tone="warning" role="status" title={`Copy this ${noun} now`}>
        It is shown only once. If you lose it, you will need a new one.
      </Callout>
      <code className="select-all break-all rounded-md border bg-canvas px-3 py-2.5 font-mono">{secret}</code>
      <CopyButton text={secret} label={`Copy ${noun}`} showLabel />
    </div>
  );
}
