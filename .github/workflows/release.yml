# A tag such as v1.2.3 builds, tries, scans, publishes and signs that version.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
    outputs:
      checksums: ${{ steps.checksums.outputs.list }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          package-manager-cache: false
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node --print 'require("./package.json").version')"
      - run: npm test

      - name: Pack, and try the tarball
        run: |
          mkdir release
          npm pack --pack-destination release
          npm run check:package -- "$PWD"/release/*.tgz
          npm run --silent sbom > release/bulkhead.cdx.json

      - name: Build the image
        run: |
          docker build --pull --file deploy/Dockerfile --tag localhost/bulkhead \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" \
            --label "org.opencontainers.image.version=${GITHUB_REF_NAME#v}" .
          docker save --output release/image.tar localhost/bulkhead

      - name: Try the image in the Compose deployment
        env:
          COMPOSE_FILE: deploy/compose.yaml
          BULKHEAD_DOMAIN: localhost
          BULKHEAD_URL: https://localhost
        run: |
          export BULKHEAD_TOKEN NODE_EXTRA_CA_CERTS="$RUNNER_TEMP/caddy.crt"
          BULKHEAD_TOKEN=$(openssl rand -hex 24)
          echo "BULKHEAD_BOOTSTRAP_TOKEN=$BULKHEAD_TOKEN" > deploy/bulkhead.env
          deploy/make-secrets.sh
          docker volume create bulkhead-backups
          trap 'docker compose logs' ERR
          docker compose up --wait
          docker compose cp caddy:/data/caddy/pki/authorities/local/root.crt "$NODE_EXTRA_CA_CERTS"
          npm run check:package -- --running

      # A later job could replace the artifact, but not this job's output.
      - id: checksums
        working-directory: release
        run: echo "list=$(sha256sum -- * | base64 --wrap=0)" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release
          retention-days: 7

  # A job of its own, so that the scanner never runs with the right to publish or sign.
  scan:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - name: Scan the image
        uses: aquasecurity/trivy-action@v0.36.0
        with:
          input: image.tar
          scanners: vuln,secret
          severity: HIGH,CRITICAL
          ignore-unfixed: true
          exit-code: "1"
      # A scan of the image cannot see the libraries that are compiled into the console and the CLI.
      - name: Scan the bill of materials
        uses: aquasecurity/trivy-action@v0.36.0
        with:
          scan-type: sbom
          scan-ref: bulkhead.cdx.json
          severity: HIGH,CRITICAL
          ignore-unfixed: true
          exit-code: "1"

  publish:
    needs: [build, scan]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
      packages: write
      id-token: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - name: Check that these are the files that were built
        env:
          CHECKSUMS: ${{ needs.build.outputs.checksums }}
        run: base64 --decode <<< "$CHECKSUMS" | sha256sum --check --strict
      - uses: sigstore/cosign-installer@v4.1.2

      - name: Push the image that was scanned, and sign its digest
        run: |
          repository="ghcr.io/${GITHUB_REPOSITORY,,}"
          tag="$repository:${GITHUB_REF_NAME#v}"
          docker load --input image.tar
          docker tag localhost/bulkhead "$tag"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker push "$tag"
          image=$(docker inspect --format '{{range .RepoDigests}}{{println .}}{{end}}' "$tag" | grep --fixed-strings "$repository@")
          cosign sign --yes "$image"
          cosign attest --yes --type cyclonedx --predicate bulkhead.cdx.json "$image"
          cosign verify "$image" \
            --certificate-identity "$GITHUB_SERVER_URL/$GITHUB_WORKFLOW_REF" \
            --certificate-oidc-issuer https://token.actions.githubusercontent.com
          echo "IMAGE=$image" >> "$GITHUB_ENV"

      - name: Sign the tarball, and make the release
        run: |
          tarball="bulkhead-${GITHUB_REF_NAME#v}.tgz"
          cosign sign-blob --yes --bundle "$tarball.sigstore.json" "$tarball"
          gh release create "$GITHUB_REF_NAME" "$tarball" "$tarball.sigstore.json" bulkhead.cdx.json \
            --repo "$GITHUB_REPOSITORY" --verify-tag --notes "Image: \`$IMAGE\`"
