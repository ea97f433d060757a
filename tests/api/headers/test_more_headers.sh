#!/bin/sh
# The PCF, publish/subscribe and name headers work alone and together, as old C and as C++, and
# from several files of one program.
set -eu

include=$1/include
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
headers='cmqstrc.h cmqpsc.h cmqcfc.h cmqxc.h'

# shellcheck disable=SC2086 # One word a header.
printf '#include <%s>\n' $headers $headers >"$scratch/main.c"
cat >>"$scratch/main.c" <<'EOF'
#include <assert.h>
#include <string.h>
#define IS(text, expected) assert(strcmp(text, expected) == 0)
char *from_includer(void);
char *from_declarer(void);
int main(void)
{
    MQEPH embedded = {MQEPH_DEFAULT};
    MQCFST string = {MQCFST_DEFAULT};
    assert(sizeof embedded == 68 && embedded.PCFHeader.StrucLength == 36);
    assert(sizeof string == 24 && string.StrucLength == 20 && string.String[0] == 0);
    assert(sizeof(MQCFIL64) == 24 && MQCMD_INQUIRE_Q == 13);
    IS(MQPS_PUBLISH, "Publish");
    IS(from_includer(), "MQRC_UNKNOWN_OBJECT_NAME");
    IS(from_declarer(), "MQCC_FAILED");
    IS(MQRC_STR(1), "");
    IS(MQRC_STR(MQRC_APPL_FIRST), "");
    IS(MQIA_STR(MQIA_FIRST), "MQIA_APPL_TYPE");
    IS(MQTT_STR(MQTT_FIRST), "MQTT_FIRST");
    IS(MQGMO_STR(0), "MQGMO_NONE");
    IS(MQTA_PUB_STR(MQTA_PUB_ALLOWED), "MQTA_PUB_ALLOWED");
    IS(MQRO_STR((MQLONG)MQRO_ACCEPT_UNSUP_MASK), "MQRO_ACCEPT_UNSUP_MASK");
    return 0;
}
EOF
cat >"$scratch/includer.c" <<'EOF'
#include <cmqstrc.h>
char *from_includer(void) { return MQRC_STR(2085); }
EOF
cat >"$scratch/declarer.c" <<'EOF'
#include <cmqc.h>
#ifdef __cplusplus
extern "C"
#endif
char *MQCC_STR(MQLONG);
char *from_declarer(void) { return MQCC_STR(2); }
EOF

check() {
    set -- "$@" -Wall -Wextra -Wwrite-strings -pedantic -Werror -I"$include"
    for header in $headers; do
        echo "#include <$header>" | "$@" -fsyntax-only -
    done
    "$@" "$scratch"/*.c -o "$scratch/program"
    "$scratch/program"
}

# shellcheck disable=SC2086 # A compiler may be several words.
{
    check ${CC:-cc} -xc -std=c89
    check ${CXX:-c++} -xc++ -std=c++98
}
