#!/bin/bash
# make install and uninstall, and each kind of thing that is installed.
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND"' ERR

source_dir=$(realpath "$(dirname "$0")/../..")
build=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
prefix="$work/opt/m q"
export FERRY_HOME=$work/home

# -o takes what is built as it is, whichever flags built it.
run_make() {
    MAKEFLAGS='' make -s -C "$source_dir" -o all -o "$build/bin/ferry" BUILD="$build" \
        PREFIX="$prefix" "$@" 2>&1
}

# refused CAUSE MAKE_ARGUMENT...
refused() {
    local said
    if said=$(run_make "${@:2}"); then return 1; fi
    [[ $said == *"$1"* ]]
}

# completions WORD...: what bash offers for the last.
completions() (
    # shellcheck source=/dev/null
    . "$prefix/share/bash-completion/completions/$1"
    complete -p "$1" >/dev/null || exit
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _ferry "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
)

echo "A staged tree works once it is moved into place."
run_make install LAYOUT=mqm DESTDIR="$work/staging area"
[[ ! -e $prefix ]]
mv "staging area$work/opt" .
[[ -z $(find opt -lname '/*' -o -xtype l) ]]
PATH=$prefix/bin:$PATH
crtmqm QM
echo 'DEFINE QLOCAL(Q)' >queues.mqsc
ferry run QM --mqsc queues.mqsc 2>log &
ferry status --wait >/dev/null
echo hello | "$prefix/samp/bin/amqsput" Q QM >/dev/null
[[ $(ferry get Q) == hello ]]
endmqm -w QM

echo "Programs build with pkg-config, and with the paths of /opt/mqm."
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
[[ "ferry $(pkg-config --modversion ferry)" == "$(ferry --version | sed 1!d)" ]]
sample=$prefix/share/ferry/samples/order.c
pkg-config --cflags --libs ferry | xargs cc "$sample" -o by_pkg_config
[[ $(readelf -d by_pkg_config) == *'[libmqm.so.1]'* ]]
cc "$sample" -o by_layout -I"$prefix/inc" -L"$prefix/lib64" -lmqic_r
[[ $(readelf -d by_layout) == *'[libmqic_r.so.1]'* ]]

echo "The loader's cache gets the plain names, and no library needs Berkeley DB."
mkdir -p cache/etc && cp -a "$prefix/lib" cache/libraries
if ((EUID == 0)); then
    /sbin/ldconfig -r cache -X /libraries 2>/dev/null
    cached=$(/sbin/ldconfig -p -C cache/etc/ld.so.cache)
    for name in libmq{m,ic,mcb,icb}{,_r}.so{,.1}; do
        [[ $cached == *$'\t'"$name ("* ]]
    done
fi
[[ $(readelf -d "$prefix"/lib/*.so) != *libdb* ]]

echo "Each command has a page, which has its options and formats without a warning."
export MANPATH=$prefix/share/man
for command in $(ferry --help | sed -n '/For a start/q; s/^  \([a-z]*\)  .*/\1/p'); do
    [[ -f $MANPATH/man1/ferry-$command.1 || -f $MANPATH/man1/$command.1 ]]
done
[[ $command == *mq* ]]
[[ -z $(groff -man -Tutf8 -ww -z "$MANPATH"/man1/*.1 2>&1) ]]
[[ $(man ferry-run) == *'--write-cert FILE'*'ferry run QM1 --mqsc queues.mqsc'* ]]
[[ $(man ferry-replica) == *$'out of the group\n'* ]]

echo "bash completes commands, options, actions and queue managers."
[[ $(completions ferry stat) == status ]]
[[ $(completions ferry run --w) == --write-cert ]]
[[ $(completions ferry user '') == 'add remove list' ]]
[[ $(completions ferry user add '') == '' ]]
[[ $(completions ferry replica -m QM h) == handover ]]
[[ $(completions endmqm -w '') == QM ]]
[[ $(completions ferry user --group '') == '' ]]
[[ $(completions ferry get -m '') == QM ]]
[[ $(completions strmqm -i) == *-ic* ]]

echo "systemd finds no fault with the unit."
SYSTEMD_UNIT_PATH=$prefix/lib/systemd/system: systemd-analyze verify ferry@QM.service >said 2>&1
if grep ferry said; then false; fi

echo "Uninstalling removes all of ferry, even after two layouts, and nothing else."
run_make install
touch "$prefix/bin/other"
run_make uninstall
[[ $(find opt ! -type d -o -name '*ferry*') == "opt/m q/bin/other" ]]

echo "Mistakes are refused."
refused 'there is no' uninstall
refused 'full path' install PREFIX=relative
echo theirs >"$prefix/bin/runmqsc"
refused 'bin/runmqsc is in the way' install
[[ $(<"$prefix/bin/runmqsc") == theirs && ! -e $prefix/bin/ferry && ! -e $prefix/share/ferry ]]
mkdir "$prefix/inc" && touch "$prefix/inc/cmqc.h"
refused 'another MQ installation' install LAYOUT=mqm
