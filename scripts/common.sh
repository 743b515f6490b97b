# shellcheck shell=bash
# What the scripts in this folder share.

PATH="$PATH:$HOME/.cargo/bin"
# shellcheck disable=SC2034  # The scripts that source this use it.
cache="$HOME/.cache/proofwalk"

has() { command -v "$1" >/dev/null; }

fail() {
  echo "${0##*/}: $1" >&2
  exit 1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
  has apt-get || fail "install these with your package manager, and run this again: $*"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "$@"
}
