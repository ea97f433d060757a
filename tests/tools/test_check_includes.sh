#!/bin/sh
# tools/check-includes allows what the layers allow, and nothing else.
set -eu

checker=$(realpath "$(dirname "$0")/../../tools/check-includes")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

status=0
while read -r expected file header; do
    mkdir -p "$(dirname "$file")"
    echo "#include $header" >"$file"
    verdict=allowed
    "$checker" "$file" 2>complaint || verdict=refused
    if [ "$verdict" = refused ] && ! grep -q "^$file:1: " complaint; then
        verdict="refused without naming the line"
    fi
    if [ "$verdict" != "$expected" ]; then
        echo "$header in $file was $verdict"
        status=1
    fi
done <<'EOF'
allowed qmgr/queue.c       "base/log.h"
allowed qmgr/queue.c       "qmgr/store/store.h"
allowed security/tls.c     "message/message.h"
allowed base/log.c         <cmqc.h>
allowed base/log.c         "reason_names.h"
allowed base/log.c         <sys/types.h>
allowed wire/socket.c      <netdb.h>
allowed qmgr/store/store.c <db.h>
allowed tests/test_any.c   "cli/command.h"
allowed tests/test_any.c   <db.h>
refused base/log.c         "message/message.h"
refused base/log.c         <qmgr/queue.h>
refused api/client/put.c   "qmgr/queue.h"
refused journal/journal.h  "wire/link.h"
refused qmgr/queue.c       <db.h>
refused base/log.c         "../qmgr/queue.h"
refused cli/main.c         "tests/support/test.h"
refused newcomer/file.c    "base/log.h"
EOF
exit $status
