# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# What scripts/demo, scripts/check and scripts/lint share: packages, the CUDA toolkit and the build.
# BUILD_DIR names another build folder; CXXFLAGS and the like reach configure.

set -euo pipefail
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=$(realpath -m "${BUILD_DIR:-$source_dir/build}")
jobs=$(nproc)

step() { printf '\n== %s\n' "$*"; }

die() {
  printf '%s\n' "$@" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    die "Run this as root, then try again:" "  $*"
  fi
}

# Without apt it leaves configure to say what is missing.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  step "Installing ${missing[*]}"
  as_root apt-get update -qq || echo "Going on with the package lists that apt has."
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Sets NVCC, for configure.
find_or_install_cuda() {
  local prefix=$build_dir/cuda conda
  NVCC=${NVCC:-$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin:/opt/cuda/bin:$prefix/bin \
    command -v nvcc)} && return
  if conda=$(command -v micromamba || command -v mamba || command -v conda); then
    step "Installing the CUDA compiler from conda-forge in $prefix"
    "$conda" create -q -y -p "$prefix" --override-channels -c conda-forge cuda-nvcc-impl
    NVCC=$prefix/bin/nvcc
  elif [[ $(LC_ALL=C apt-cache policy nvidia-cuda-toolkit 2>/dev/null) =~ Candidate:\ [0-9] ]]; then
    install_packages nvidia-cuda-toolkit
    NVCC=$(command -v nvcc)
  else
    die "Building Gangway needs the CUDA toolkit, though not a GPU.  Do one of these, then try again:" \
      "  - add Debian's non-free component to apt's sources; it has nvidia-cuda-toolkit" \
      "  - install micromamba or conda; conda-forge has cuda-nvcc-impl" \
      "  - install NVIDIA's toolkit, and set NVCC to the path of its nvcc"
  fi
}

configure_gangway() {
  # nvcc runs these, whichever GCC Gangway is for.
  install_packages gcc g++
  local major
  if [[ ${CC:-} =~ gcc-([0-9]+)$ ]]; then
    major=${BASH_REMATCH[1]}
  else
    major=$(${CC:-gcc} -dumpversion)
  fi
  install_packages make autoconf automake binutils python3 time \
    libcereal-dev libelf-dev libgmp-dev libisl-dev nlohmann-json3-dev \
    "g++-$major" "gfortran-$major" "gcc-$major-plugin-dev" "libgccjit-$major-dev"
  [[ -f $build_dir/Makefile ]] && return
  find_or_install_cuda
  step "Configuring in $build_dir"
  (cd "$source_dir" && autoreconf -i)
  mkdir -p "$build_dir"
  (cd "$build_dir" &&
    "$(realpath --relative-to=. "$source_dir")/configure" -q NVCC="$NVCC" CXXFLAGS="${CXXFLAGS:--O2}")
}

build_gangway() {
  configure_gangway
  step "Building"
  make -C "$build_dir" --no-print-directory -j"$jobs"
}
