# Lets Bulkhead connect out: to S3, an OIDC provider, webhooks, git remotes or a remote model.
services:
  bulkhead:
    networks: [outbound]

networks:
  outbound:
