import { type Settings, unknownSettings } from '@/server/core/settings';
import { type Finding, ok, warning } from './finding';

const isPlainAndRemote = (url: string) =>
  url.startsWith('http:') && !/^(127\.[\d.]+|localhost|\[::1\])$/.test(new URL(url).hostname);

export function checkSettings(settings: Settings, environment: NodeJS.ProcessEnv): Finding[] {
  const findings = [
    ...unknownSettings(environment).map((name) =>
      warning(`${name} is not a setting.`, 'Check its spelling in docs/settings.md.'),
    ),
    isPlainAndRemote(settings.url) &&
      warning(
        `Tokens and passwords reach ${settings.url} unencrypted.`,
        'Put a TLS proxy in front, and set BULKHEAD_URL to its address.',
      ),
    settings.chroma.token !== undefined &&
      isPlainAndRemote(settings.chromaUrl ?? '') &&
      warning('CHROMA_TOKEN is sent unencrypted.', 'Use an https CHROMA_URL.'),
    settings.log.errorText &&
      warning("The log has errors' messages, which can quote content.", 'Unset BULKHEAD_LOG_ERROR_TEXT.'),
    settings.secondSecret !== undefined &&
      warning(
        'A rotation is under way: two secrets are valid.',
        'Finish it, and unset BULKHEAD_SECOND_SECRET.',
      ),
  ].filter((finding) => finding !== false);
  return findings.length > 0 ? findings : [ok('They are valid.')];
}
