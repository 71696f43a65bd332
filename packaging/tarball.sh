#!/usr/bin/env bash
# tarball.sh BUILD_DIR NAME: packs the installed files, with the static executable and the licences
# of all that is linked into it, as BUILD_DIR/packages/NAME.tar.gz. Needs a Debian-like system.
set -euo pipefail

build=$1 name=$2
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
licences=$stage/$name/share/doc/cuda-doctor/third-party

# The linker's map tells which archives gave code; the header-only libraries leave no trace there.
linked_packages() {
  grep -oE '^/[^ (]+\.a\(' "$build/cuda-doctor-static.map" | tr -d '(' | sort -u |
    grep -v libcuda_doctor_ | xargs realpath -s | xargs dpkg-query -S | cut -d: -f1
  printf '%s\n' libfmt-dev nlohmann-json3-dev libcli11-dev libtomlplusplus-dev
}

cmake --install "$build" --prefix "$stage/$name" >/dev/null
install -m 755 "$build/cuda-doctor-static" "$stage/$name/bin/cuda-doctor"
mkdir -p "$licences"
cp "$(dirname "${BASH_SOURCE[0]}")/third-party.md" "$licences/README.md"
packages=$(linked_packages | sort -u)
for package in $packages; do
  cp "/usr/share/doc/$package/copyright" "$licences/$package.txt"
  dpkg-query -W -f '| ${Package} | ${source:Package} | ${source:Version} |\n' "$package" |
    sort -u >>"$licences/README.md"
done
# Debian's copyright files point at these texts and do not repeat them.
cp -rL /usr/share/common-licenses "$licences/"

mkdir -p "$build/packages"
tar -C "$stage" --sort=name --owner=0 --group=0 --numeric-owner \
  -czf "$build/packages/$name.tar.gz" "$name"
echo "$build/packages/$name.tar.gz"
