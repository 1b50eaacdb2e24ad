import { LIMITS } from '@/server/core/limits';

/** Why an entry of a folder or a commit is not a file to push. */
export const SKIPPED = {
  link: 'it is a symbolic link',
  submodule: 'it is a submodule or a repository of its own',
  special: 'it is not a regular file',
  large: `it is larger than ${LIMITS.pushedFileBytes / 2 ** 20} MiB`,
  name: 'its name is not UTF-8',
};
