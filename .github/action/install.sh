#!/usr/bin/env bash
# Puts a released proofwalk on the job's PATH.
set -euo pipefail

case "$RUNNER_OS-$RUNNER_ARCH" in
  Linux-X64) target=x86_64-unknown-linux-musl ;;
  Linux-ARM64) target=aarch64-unknown-linux-musl ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  macOS-X64) target=x86_64-apple-darwin ;;
  Windows-X64) target=x86_64-pc-windows-msvc ;;
  *)
    echo "proofwalk has no release for $RUNNER_OS on $RUNNER_ARCH; use cargo install" >&2
    exit 1
    ;;
esac
archive="proofwalk-$target.tar.gz"

folder="$RUNNER_TEMP/proofwalk"
mkdir -p "$folder"
cd "$folder"
download=(gh release download --repo "$REPOSITORY" --pattern "$archive" --pattern SHA256SUMS --clobber)
[ "$VERSION" = latest ] || download+=(-- "$VERSION")
"${download[@]}"

checksum=(sha256sum)
[ "$RUNNER_OS" != macOS ] || checksum=(shasum --algorithm 256)
grep --fixed-strings "$archive" SHA256SUMS | "${checksum[@]}" --check
tar -xzf "$archive"
echo "$folder" >>"$GITHUB_PATH"
