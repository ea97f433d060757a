#!/bin/sh
# The MQI headers, with every initialiser in use, compile without a warning as old C and as C++.
set -eu

include=$1/include
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

{
    echo '#define MQCCSI_APPL 1208'
    echo '#include <cmqc.h>'
    echo '#include <cmqxc.h>'
    echo '#include <cmqcfc.h>'
    echo '#include <cmqc.h>'
    sed -n 's/^#define \(\(MQ[A-Z0-9]*\)[A-Z_]*_DEFAULT\) \\$/\2 a_\1 = {\1};/p' "$include"/*.h
    cat <<'EOF'
MQCHARV all_properties = {MQPROP_INQUIRE_ALL};
MQBYTE24 new_session = {MQCI_NEW_SESSION_ARRAY};
PMQ_PUT_CALL put = MQPUT;
char own_ccsid_is_kept[MQCCSI_APPL == 1208 ? 1 : -1];
MQMD MQPOINTER initialisers_were_found = &a_MQMD_DEFAULT;
#if !defined MQC_INCLUDED || !defined MQXC_INCLUDED || !defined MQ_64_BIT
#error a macro that programs test is missing
#endif
#ifdef __cplusplus
extern "C" void MQENTRY MQCMIT(MQHCONN, PMQLONG, PMQLONG);
#endif
EOF
} >"$scratch/program"

compile() {
    "$@" -Wall -Wextra -pedantic -Werror -fsyntax-only -I"$include" "$scratch/program"
}

# shellcheck disable=SC2086 # A compiler may be several words.
{
    compile ${CC:-cc} -xc -std=c89
    compile ${CC:-cc} -xc -std=c11
    compile ${CXX:-c++} -xc++ -std=c++98
    compile ${CXX:-c++} -xc++ -std=c++17
}
