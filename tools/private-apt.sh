# shellcheck shell=sh
# Runs apt with package lists of its own, so that it needs no root and the system's set-up stays as
# it is. The packages are for $ARCHITECTURE, or else for this machine's.

# shellcheck source=/dev/null
release=$(. /etc/os-release && echo "${VERSION_CODENAME-}")

# private_apt apt-get|apt-cache ARGUMENT...
private_apt() {
    apt_program=$1
    shift
    "$apt_program" -o quiet=2 -o Dir::Etc::sourcelist="$work/sources.list" -o Dir::Etc::sourceparts=- \
        -o Dir::State::lists="$work/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$work/cache" \
        -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none "$@"
}

# open_suite SUITE FOLDER: fetches the lists into a new folder, which it enters. That goes at exit.
open_suite() {
    work=$2
    architecture=${ARCHITECTURE:-$(dpkg --print-architecture)}
    # shellcheck disable=SC2016 # The dollar is apt's.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" | head -n 1)
    trap 'rm -rf "$work"' EXIT
    mkdir -p "$work/lists/partial" "$work/cache"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
        "${mirror:-http://deb.debian.org/debian} $1 main" >"$work/sources.list"
    cd "$work" && private_apt apt-get update
}
