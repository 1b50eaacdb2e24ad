import picomatch from 'picomatch';

/** As in `.gitignore`, a pattern without a slash matches at any depth. */
export const pathMatcher = (patterns: string[]): ((sourcePath: string) => boolean) => {
  const matches = picomatch(
    patterns.map((pattern) => (pattern.includes('/') ? pattern : `**/${pattern}`)),
    { dot: true, windows: false },
  );
  return (sourcePath) => matches(sourcePath);
};
