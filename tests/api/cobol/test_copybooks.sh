#!/bin/sh
# Every copybook compiles, and puts each field at the offset that the C compiler gives it.
set -eu

include=$1/include
here=$(dirname "$0")
root=$here/../../..
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

awk -v folder="$scratch" -f "$root/tools/mqi/tables.awk" -f "$here/offsets.awk" \
    "$root"/api/include/*.tsv
# shellcheck disable=SC2086 # A compiler may be several words.
${CC:-cc} -I"$include" "$scratch/offsets.c" -o "$scratch/from_c"
cobc -x -std=ibm -fnotrunc -I "$include/cobcpy64" "$scratch/offsets.cob" -o "$scratch/from_cobol"

"$scratch/from_c" >"$scratch/c.txt"
"$scratch/from_cobol" >"$scratch/cobol.txt"
grep -q '^MQOD-SELECTIONSTRING-VSLENGTH 0384$' "$scratch/cobol.txt"
diff "$scratch/c.txt" "$scratch/cobol.txt"

cat >"$scratch/constants.cob" <<'EOF'
       IDENTIFICATION DIVISION.
       PROGRAM-ID. CONSTANTS.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01  ALL-CONSTANTS.
           COPY CMQV. COPY CMQXV. COPY CMQCFV. COPY CMQPSV.
EOF
cobc -fsyntax-only -Werror -std=ibm-strict -I "$include/cobcpy64" "$scratch/constants.cob"
