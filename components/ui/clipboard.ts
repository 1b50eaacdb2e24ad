import { toast } from 'sonner';

/** The Clipboard API is missing on plain HTTP, which a deployment on a private network may use. */
function copyThroughEvent(text: string): boolean {
  const supplyText = (event: ClipboardEvent) => {
    event.preventDefault();
    event.clipboardData?.setData('text/plain', text);
  };
  document.addEventListener('copy', supplyText);
  const copied = document.execCommand('copy');
  document.removeEventListener('copy', supplyText);
  return copied;
}

/** Resolves to whether it worked, and tells the user when it did not. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    if (copyThroughEvent(text)) return true;
    toast.error('The browser did not allow copying. Select the text and copy it by hand.');
    return false;
  }
}
