# `kubectl apply --kustomize deploy`, once the marked values are yours. See docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: bulkhead

resources:
  - kubernetes/namespace.yaml
  - kubernetes/network-policies.yaml
  - kubernetes/bulkhead.yaml
  - kubernetes/caddy.yaml
  - kubernetes/postgres.yaml
  - kubernetes/chroma.yaml

images:
  - name: localhost/bulkhead
    newName: registry.example.com/bulkhead # yours
    newTag: 0.1.0

configMapGenerator:
  - name: bulkhead
    literals:
      - BULKHEAD_URL=https://bulkhead.example.com # yours
      - BULKHEAD_BACKUP_URL=s3://example-bucket/bulkhead # yours
      - AWS_REGION=us-east-1 # yours
      - BULKHEAD_SPOOF_MODE=reject
      - CHROMA_URL=http://chroma:8000
  - name: caddy
    files: [Caddyfile]
  - name: postgres
    files: [create-database.sql]

# The Ingress takes its host from BULKHEAD_URL.
replacements:
  - source:
      kind: ConfigMap
      name: bulkhead
      fieldPath: data.BULKHEAD_URL
      options: { delimiter: /, index: 2 }
    targets:
      - select: { kind: Ingress }
        fieldPaths: [spec.rules.0.host, spec.tls.0.hosts.0]
