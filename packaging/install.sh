#!/bin/sh
# Puts a released proofwalk in ~/.local/bin, or in INSTALL_DIR. The argument is a version, such as v0.1.0.
set -eu

fail() {
  echo "error: $1" >&2
  exit 1
}

# In a function, so that a download which was cut short does nothing.
main() {
  releases=${RELEASES_URL:-https://github.com/OWNER/proofwalk/releases}
  from=$releases/latest/download
  [ $# -eq 0 ] || from=$releases/download/v${1#v}
  folder=${INSTALL_DIR:-$HOME/.local/bin}

  case "$(uname -s) $(uname -m)" in
    "Linux x86_64") target=x86_64-unknown-linux-musl ;;
    "Linux aarch64") target=aarch64-unknown-linux-musl ;;
    "Darwin arm64") target=aarch64-apple-darwin ;;
    "Darwin x86_64") target=x86_64-apple-darwin ;;
    *) fail "this script has no proofwalk for $(uname -sm); use uvx, npx or cargo install" ;;
  esac
  archive=proofwalk-$target.tar.gz

  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  for file in SHA256SUMS "$archive"; do
    curl --fail --silent --show-error --location --output "$scratch/$file" "$from/$file" ||
      fail "$from/$file could not be downloaded; check the version and the network"
  done
  if command -v sha256sum >/dev/null; then
    sum=$(sha256sum <"$scratch/$archive")
  else
    sum=$(shasum -a 256 <"$scratch/$archive")
  fi
  grep -qxF "${sum%% *}  $archive" "$scratch/SHA256SUMS" ||
    fail "$archive does not match its checksum, and nothing was installed"

  tar -xzf "$scratch/$archive" -C "$scratch" proofwalk
  mkdir -p "$folder"
  install -m 755 "$scratch/proofwalk" "$folder/proofwalk"
  echo "Installed $("$folder/proofwalk" --version) in $folder."
  case ":$PATH:" in
    *":$folder:"*) ;;
    *) echo "Add that folder to your PATH." ;;
  esac
}

main "$@"
