# shellcheck shell=bash disable=SC2034,SC2154
# What ./dev and .ci/lint need on a machine, and how they get it. The caller sets $root.

build_packages=(
  g++ cmake ninja-build pkgconf libfmt-dev nlohmann-json3-dev libcli11-dev libtomlplusplus-dev
  libdw-dev libelf-dev libre2-dev libzstd-dev liblz4-dev libarchive-dev libxxhash-dev
  libutf8proc-dev libcapstone-dev
)
packaging_packages=(
  dpkg-dev file python3 libacl1-dev libbz2-dev liblzma-dev libxml2-dev nettle-dev zlib1g-dev
)
test_packages=(
  doctest-dev librapidcheck-dev libeigen3-dev clang clang-19 git make zip zstd python3 python3-dev
  python3-jsonschema python3-pip python3-setuptools python3-yaml default-jdk-headless time locales
  ccache
)
sanitizer_packages=(clang libclang-rt-dev)
lint_packages=(clang-format clang-tidy shellcheck flake8 mypy python3-typeshed)
toolkit_packages=(
  cuda-version=13.0 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cuobjdump
)

# conda-forge's names. Without a package that has none, the tests that need it are skipped.
declare -A conda_names=(
  [g++]=gxx=12 [cmake]=cmake [ninja-build]=ninja [pkgconf]=pkg-config [libfmt-dev]=fmt
  [nlohmann-json3-dev]=nlohmann_json [libcli11-dev]=cli11 [libtomlplusplus-dev]=tomlplusplus
  [libdw-dev]='elfutils zlib liblzma-devel' [libre2-dev]=re2 [libzstd-dev]=zstd [liblz4-dev]=lz4-c
  [libarchive-dev]=libarchive [libxxhash-dev]=xxhash [libutf8proc-dev]=libutf8proc
  [libcapstone-dev]=libcapstone [clang]=clang [doctest-dev]=doctest [librapidcheck-dev]=rapidcheck
  [python3-jsonschema]=jsonschema [python3-setuptools]=setuptools [python3-yaml]=pyyaml
)
libraries=$root/.libraries
uses_libraries=

# Another python3 on PATH would not see the distribution's modules.
python=python3
if command -v dpkg-query >/dev/null; then python=/usr/bin/python3; fi

say() { printf 'dev: %s\n' "$*" >&2; }

# One job for each core, as far as memory allows 2 GiB for each.
parallel_jobs() {
  awk -v cores="$(nproc)" '/^MemAvailable/ {
    jobs = int($2 / 2097152); print (jobs < 1 ? 1 : jobs < cores ? jobs : cores) }' /proc/meminfo
}

has_package() {
  if [[ $1 == default-jdk-headless ]] && command -v javac >/dev/null; then return; fi
  grep -qx "installed $1" <<<"$installed"
}

# Says why not, and fails, where apt cannot give them.
install_with_apt() {
  command -v apt-get >/dev/null || { say "there is no apt-get here" && return 1; }
  local installed package compiler missing=() as_root=()
  compiler=$(apt-cache show --no-all-versions g++ 2>/dev/null | sed -n 's/^Version: //p')
  if dpkg --compare-versions "$compiler" lt-nl 4:12; then
    say "this distribution's g++ is older than 12" && return 1
  fi
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n')
  for package; do has_package "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  if (($(id -u) != 0)); then
    sudo -v 2>/dev/null || { say "only root could install ${missing[*]}" && return 1; }
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  # One unreachable source fails the update, while the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y \
    --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" ||
    { say "apt could not install them" && return 1; }
}

# Puts conda-forge's equivalents of Debian packages in $libraries, and keeps those that are there.
install_libraries() {
  local package wanted=() list=$libraries/dev-packages
  if [[ -f $list ]]; then mapfile -t wanted <"$list"; fi
  for package; do wanted+=("${conda_names[$package]:-}"); done
  mapfile -t wanted < <(printf '%s\n' "${wanted[@]}" | tr ' ' '\n' | grep . | sort -u)
  if [[ ! -f $list || $(<"$list") != "$(printf '%s\n' "${wanted[@]}")" ]]; then
    install_from_conda_forge "$libraries" "${wanted[@]}" || return
    printf '%s\n' "${wanted[@]}" >"$list"
  fi
  uses_libraries=yes
  if [[ -x $libraries/bin/python3 ]]; then python=$libraries/bin/python3; fi
  # Last, so that nvcc goes on using the machine's own compiler.
  export PATH=$PATH:$libraries/bin
}

# From apt, or else from conda-forge. A checkout that has used conda-forge stays with it.
install_packages() {
  if [[ ! -d $libraries ]] && install_with_apt "$@"; then return; fi
  if install_libraries "$@"; then return; fi
  say "with micromamba, mamba or conda on PATH, ./dev takes them from conda-forge and needs no root"
  if command -v apt-get >/dev/null; then exit 2; fi
  say "going on, in case these or their equivalents are installed: $*"
}

# install_from_conda_forge FOLDER PACKAGE...; fails where there is no conda tool.
install_from_conda_forge() {
  local folder=$1 tool
  shift
  for tool in micromamba "${MAMBA_EXE:-mamba}" "${CONDA_EXE:-conda}"; do
    command -v "$tool" >/dev/null || continue
    say "installing $* from conda-forge in $folder"
    rm -rf "$folder"
    "$tool" create -q -y -p "$folder" --override-channels -c conda-forge "$@" >&2 && return
    rm -rf "$folder"
  done
  return 1
}

# The folder of this machine's own nvcc, if it has one.
installed_toolkit() {
  local nvcc
  for nvcc in "$(command -v nvcc)" "${CUDACXX:-}" \
    {"${CUDA_HOME:-}","${CUDA_PATH:-}","${CONDA_PREFIX:-}",/usr/local/cuda*,/opt/cuda}/bin/nvcc; do
    if [[ -f $nvcc && -x $nvcc ]]; then dirname "$nvcc" && return; fi
  done
}

# Puts an nvcc on PATH where one can be had.
provide_toolkit() {
  local folder
  folder=$(installed_toolkit)
  if [[ -n $folder ]]; then
    command -v nvcc >/dev/null || export PATH=$PATH:$folder
  elif [[ -x $root/.toolkit/bin/nvcc ]] ||
    install_from_conda_forge "$root/.toolkit" "${toolkit_packages[@]}"; then
    say "this machine has no CUDA Toolkit of its own; using $root/.toolkit"
    export PATH=$PATH:$root/.toolkit/bin
  else
    say "no nvcc found. Install NVIDIA's CUDA Toolkit, or micromamba or conda, with which ./dev"
    say "gets one by itself. Until then, tests that need nvcc are skipped."
  fi
}

# The tests hold `inspect` against cuobjdump, which a slim toolkit leaves out.
provide_cuobjdump() {
  local folder=$root/build/cuobjdump
  if command -v cuobjdump >/dev/null; then return; fi
  if [[ -x $folder/bin/cuobjdump ]] ||
    install_from_conda_forge "$folder" cuda-version=13.0 cuda-cuobjdump; then
    export PATH=$PATH:$folder/bin
  fi
}
