/* A script gives the same objects however an editor has saved it. */
#include "tests/support/failure.h"

static const char script[] = "* Caf\xc3\xa9 orders: a comment that ends in a dash ---\n"
                             "def ql( 'Saved.Mixed' ) descr('It''s (here); +') maxdepth (20);\n"
                             "DEFINE QLOCAL(SAVED.LONG) +\n"
                             "* inside\n"
                             "  DEFPSIST(yes), DEFPRTY(4), +\n"
                             "\n"
                             "  DESCR('one_+\n"
                             "     two-\n"
                             "_three') NOSHARE\n"
                             "DEFINE NAMELIST(SAVED.NAMES) NAMES(SAVED.LONG+\n"
                             " ,OTHER)\n"
                             "DEFINE QALIAS(SAVED.LAST) TARGQ(SAVED.LONG)\n";

/* Each is a filter from the clean script to the saved one. Quoted text must stay as it is. */
static const char *const savings[] = {
    "sed 's/$/\\r/'",
    "tr '\\n' '\\r'",
    "{ printf '\\357\\273\\277'; cat; }",
    "sed 's/$/\\r/' | { printf '\\377\\376'; iconv -f UTF-8 -t UTF-16LE; }",
    "{ printf '\\376\\377'; iconv -f UTF-8 -t UTF-16BE; }",
    "iconv -f UTF-8 -t UTF-16LE",
    "iconv -f UTF-8 -t ISO-8859-1",
    "sed '/^def/!s/ /\\t/g'",
    "LC_ALL=C sed '/^def/!s/ /\\xc2\\xa0/g'",
    "iconv -f UTF-8 -t ISO-8859-1 | LC_ALL=C sed '/^def/!s/ /\\xa0/g'",
    "awk '{ printf \"%-80s\\r\\n\", $0 }'",
    "{ cat; printf '\\032'; }",
    "head -c -1",
    "{ head -c -1; printf '\\032'; }",
};

static const char *objects_of(const char *name)
{
    return output_of("printf 'DIS Q(S*) ALL\\nDIS NAMELIST(SAVED*) ALL\\n' | ferry mqsc -m %s | "
                     "sed -E 's/(CR|ALT)(DATE|TIME)\\([^)]*\\)//g'",
                     name);
}

TEST_EACH(every_way_in_reads_it_alike, savings)
{
    struct daemon clean = daemon_start("CLEAN", script);
    struct daemon daemon = daemon_start("QM", "");
    const char *expected = objects_of("CLEAN");
    ASSERT_CONTAINS(expected, "DESCR(one_two_three)");
    ASSERT_CONTAINS(expected, "DESCR(It's (here); +)");
    output_of("cat CLEAN.mqsc | %s >saved.mqsc; ! cmp -s CLEAN.mqsc saved.mqsc", savings[_i]);

    output_of("ferry mqsc -m QM <saved.mqsc");
    ck_assert_str_eq(objects_of("QM"), expected);
    ck_assert_str_eq(output_of("ferry apply -m CLEAN --dry-run saved.mqsc"),
                     "No definition differs.\n");
    daemon_stop(&daemon);
    daemon_stop(&clean);
}
