import { ShortId } from '@/components/ui/short-id';

/** The CLI adds this to the commit of a folder that has uncommitted changes. */
const DIRTY = /-dirty$/;

export function Revision({ revision }: { revision: string }) {
  return (
    <>
      <ShortId id={revision.replace(DIRTY, '')} label="revision" />
      {DIRTY.test(revision) && ' with uncommitted changes'}
    </>
  );
}
