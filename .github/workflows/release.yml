name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - run: rustup default 1.95 && rustup target add "$TARGET"
      - run: cargo install --locked --path . --target "$TARGET" --root built
      - name: Check that the binary runs and has the tag's version
        run: test "$(built/bin/proofwalk --version)" = "proofwalk ${GITHUB_REF_NAME#v}"
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python scripts/package dist --binary built/bin/proofwalk* --target "$TARGET"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
          path: dist
      - run: |
          scripts/package dist
          sed "s|OWNER/proofwalk|$GITHUB_REPOSITORY|" packaging/install.sh >dist/install.sh
          cd dist
          sums=$(sha256sum -- *)
          echo "$sums" >SHA256SUMS
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes -- dist/*

  # Both registries are told to trust this workflow, so it holds no token of theirs.
  registries:
    needs: publish
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release download "$GITHUB_REF_NAME" --pattern '*.whl' --dir dist
          gh release download "$GITHUB_REF_NAME" --pattern '*.tgz'
      - uses: pypa/gh-action-pypi-publish@release/v1
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Publish to npm, the launcher last
        run: for package in ./proofwalk-[a-z]*.tgz ./proofwalk-[0-9]*.tgz; do npm publish "$package"; done

  image:
    needs: publish
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - env:
          TOKEN: ${{ github.token }}
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME"
          docker build --tag "$image" .
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker push "$image"
