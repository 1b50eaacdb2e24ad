/** A stretch of a file that belongs together: what stands under a heading, a page, or a definition. */
export interface Section {
  text: string;
  /** Empty where the file's path is all the name that it has. */
  name: string;
  kind?: string | undefined;
  className?: string | undefined;
  extends?: string | undefined;
}
