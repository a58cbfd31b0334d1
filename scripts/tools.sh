# shellcheck shell=bash
# Fetches the outside tools that the tests and benchmarks need, and exports their paths. Use it from bash:
#
#     source scripts/tools.sh
#
# ULPFUZZ_TEST_PTXAS        ptxas 13.0, from NVIDIA's wheel
# ULPFUZZ_TEST_LAVAPIPE     the manifest of the system's lavapipe
# ULPFUZZ_TEST_LAVAPIPE_26  the manifest of conda-forge's lavapipe 26.2; left unset where there is no micromamba
# ULPFUZZ_TEST_SPIRV_VAL    conda-forge's spirv-val; the system's where there is no micromamba
# ULPFUZZ_TEST_ACTIONLINT   conda-forge's actionlint; left unset where there is no micromamba
#
# LLVM 14, 16, 19 and 22 are found on the PATH, as llc-14, opt-14 and so on.
#
# A variable that is already set is kept, and its tool is not fetched. System packages come from apt, and everything
# else goes into .tools/. The status is non-zero if a tool is still missing.

tools_dir="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.tools"

tools_say() {
    echo "tools: $*" >&2
}

tools_have() {
    command -v "$1" >/dev/null
}

# Names these system packages, then installs them.
tools_apt_install() {
    (($#)) || return 0
    if ! tools_have apt-get; then
        tools_say "there is no apt here: install what Debian calls $*, then try again"
        return 1
    fi
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    tools_say "installing these system packages with apt: $*"
    "${as_root[@]}" apt-get update -qq >&2 && "${as_root[@]}" apt-get install -qq -y --no-install-recommends "$@" >&2
}

tools_system_lavapipe() {
    local manifest
    for manifest in /usr/share/vulkan/icd.d/lvp_icd{".$(uname -m)",}.json; do
        if [[ -f $manifest ]]; then
            echo "$manifest"
            return
        fi
    done
    return 1
}

tools_fetch_system_packages() {
    local packages=()
    # Berkeley SoftFloat, libFuzzer and the tests' mock of libcuda are built from C and C++.
    tools_have cc || packages+=(gcc libc6-dev)
    tools_have c++ || packages+=(g++)
    tools_have make || packages+=(make)
    tools_have cmake || packages+=(cmake)
    python3 -m pip --version &>/dev/null || packages+=(python3-pip)
    [[ $(PATH=$PATH:/sbin ldconfig -p) == *libvulkan.so.1* ]] || packages+=(libvulkan1)
    tools_have chromium || packages+=(chromium)
    /usr/bin/python3 -c 'import jsonschema' &>/dev/null || packages+=(python3-jsonschema)
    [[ -f /usr/include/vulkan/vulkan.h ]] || packages+=(libvulkan-dev)
    [[ ${ULPFUZZ_TEST_LAVAPIPE-} ]] || tools_system_lavapipe >/dev/null || packages+=(mesa-vulkan-drivers)
    # With llc=, ulpfuzz looks for this on the PATH.
    tools_have spirv-val || packages+=(spirv-tools)
    local version
    for version in 14 16 19 22; do
        tools_have "llc-$version" || packages+=("llvm-$version")
    done
    tools_apt_install "${packages[@]}" || return
    : "${ULPFUZZ_TEST_LAVAPIPE:=$(tools_system_lavapipe)}"
}

# Runs the rest of the arguments to fill a folder, unless an earlier run finished doing so.
tools_fill_once() {
    local folder=$1 what=$2
    shift 2
    [[ -e $folder/complete ]] && return
    tools_say "fetching $what into $folder"
    rm -rf "$folder" && mkdir -p "$tools_dir" && "$@" >&2 && touch "$folder/complete"
}

tools_fetch_ptxas() {
    [[ ${ULPFUZZ_TEST_PTXAS-} ]] && return
    local folder=$tools_dir/nvcc-13.0
    tools_fill_once "$folder" "ptxas 13.0" \
        python3 -m pip install --quiet --disable-pip-version-check --no-deps --only-binary :all: \
        --target "$folder" 'nvidia-cuda-nvcc==13.0.*' || return
    ULPFUZZ_TEST_PTXAS=$folder/nvidia/cu13/bin/ptxas
}

tools_fetch_conda_forge() {
    [[ ${ULPFUZZ_TEST_LAVAPIPE_26-} && ${ULPFUZZ_TEST_SPIRV_VAL-} ]] && return
    local folder=$tools_dir/lavapipe-26.2
    if [[ ! -e $folder/complete ]] && ! tools_have micromamba; then
        [[ ${ULPFUZZ_TEST_LAVAPIPE_26-} ]] ||
            tools_say "there is no micromamba: left out lavapipe 26.2, and the spirv-val that knows float_controls2"
        : "${ULPFUZZ_TEST_SPIRV_VAL:=$(command -v spirv-val)}"
        return 0
    fi
    tools_fill_once "$folder" "lavapipe 26.2 and spirv-tools" \
        micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
        'mesa-lavapipe=26.2' 'spirv-tools>=2026' || return
    : "${ULPFUZZ_TEST_LAVAPIPE_26:=$folder/share/vulkan/icd.d/lvp_icd.$(uname -m).json}"
    : "${ULPFUZZ_TEST_SPIRV_VAL:=$folder/bin/spirv-val}"
}

tools_fetch_actionlint() {
    [[ ${ULPFUZZ_TEST_ACTIONLINT-} ]] && return
    local folder=$tools_dir/actionlint
    [[ -e $folder/complete ]] || tools_have micromamba || return 0
    tools_fill_once "$folder" actionlint \
        micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge 'actionlint=1.7' ||
        return
    export ULPFUZZ_TEST_ACTIONLINT=$folder/bin/actionlint
}

tools_export() {
    local variable
    for variable in ULPFUZZ_TEST_{PTXAS,SPIRV_VAL,LAVAPIPE} ${ULPFUZZ_TEST_LAVAPIPE_26:+ULPFUZZ_TEST_LAVAPIPE_26}; do
        if [[ ! -f ${!variable-} ]]; then
            tools_say "a tool is still missing: $variable is '${!variable-}', which is not a file"
            return 1
        fi
        export "${variable?}"
    done
}

if ! { tools_fetch_system_packages && tools_fetch_ptxas && tools_fetch_conda_forge && tools_fetch_actionlint && tools_export; }; then
    tools_say "could not get every tool"
    return 1
fi
