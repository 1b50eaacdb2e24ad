import { DescriptionItem, DescriptionList } from '@/components/ui/description-list';
import { type Model, PROVIDERS } from './model';

export function ModelFacts({ provider, model, host }: Model) {
  const withoutHost =
    provider === 'local' ? 'Nowhere: it stays on this server' : "The provider's default host";
  return (
    <DescriptionList>
      <DescriptionItem label="Provider">{PROVIDERS[provider].label}</DescriptionItem>
      <DescriptionItem label="Model" mono>
        {model}
      </DescriptionItem>
      <DescriptionItem label="Text is sent to" mono={provider !== 'local' && host !== null}>
        {provider === 'local' || host === null ? withoutHost : host}
      </DescriptionItem>
    </DescriptionList>
  );
}
