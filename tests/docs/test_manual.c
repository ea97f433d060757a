/* Runs the manual's quick starts as a reader would, and follows each of its links.
 * In a quick start every command must succeed. A comment such as `# prints "one", "two"` says that
 * those lines are the whole output of the command; text with quotes of its own goes in backticks.
 */
#include "base/bytes.h"
#include "base/text.h"
#include "tests/support/shell.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__ /* The sanitized library needs its runtime loaded first. */
#define PRELUDE "cc() { command cc -fsanitize=address \"$@\"; }\n"
#else
#define PRELUDE ""
#endif

#define CLAIM "# prints "

struct quick_start {
    const char *page, *heading;
};

static const struct quick_start quick_starts[] = {
    {"README.md", "Quick start"},
    {"docs/amqp.md", "Try it"},
    {"docs/application-ci.md", "Quick start"},
    {"docs/channels.md", "Try it on one machine"},
    {"docs/clients.md", "Set-up"},
    {"docs/cluster.md", "Try it on one machine"},
    {"docs/console.md", "Try it"},
    {"docs/high-availability.md", "Try it on one machine"},
    {"docs/migration.md", "Rehearse"},
    {"docs/topics.md", "Try it"},
};

/* ---- Reading Markdown ---- */

struct page {
    const char *rest;
    const char *line;
    const char *language; /* Of the fenced block that the line is in; NULL outside any. */
};

static struct page open_page(const char *path)
{
    const char *text = read_file(format("%s/%s", test_source_dir(), path));
    ck_assert_msg(text[0] != '\0', "there is no page %s", path);
    return (struct page){.rest = text};
}

/* Passes over the fences themselves. */
static bool next_line(struct page *page)
{
    while (*page->rest != '\0') {
        int length = (int)strcspn(page->rest, "\n");
        page->line = format("%.*s", length, page->rest);
        page->rest += length + (page->rest[length] == '\n');
        if (!text_starts_with(page->line, "```"))
            return true;
        page->language = page->language == NULL ? page->line + strlen("```") : NULL;
    }
    return false;
}

/* NULL unless the line is one. */
static const char *heading_of(const struct page *page)
{
    bool is_heading = page->language == NULL && page->line[0] == '#';
    return is_heading ? page->line + strspn(page->line, "# ") : NULL;
}

/* ---- Quick starts ---- */

struct script {
    struct writer text;
    const char *claims[16]; /* Each has a line end before and after it. */
    size_t claim_count;
};

static const char *claimed_lines(const char *comment)
{
    const char *lines = "\n";
    for (const char *open = strpbrk(comment, "\"`"); open != NULL;) {
        const char *close = strchr(open + 1, *open);
        ck_assert_msg(close != NULL, "a quote is not closed in: %s", comment);
        lines = format("%s%.*s\n", lines, (int)(close - open - 1), open + 1);
        open = strpbrk(close + 1, "\"`");
    }
    ck_assert_msg(lines[1] != '\0', "nothing is quoted in: %s", comment);
    return lines;
}

/* The output of a command with a claim, which must be on one line, goes to a file of its own. */
static void add_line(struct script *script, const char *line)
{
    const char *claim = strstr(line, CLAIM);
    if (claim == NULL) {
        write_format(&script->text, "%s\n", line);
        return;
    }
    ck_assert_uint_lt(script->claim_count, QM_COUNT(script->claims));
    write_format(&script->text, "{ %s\n} >'%s/printed-%zu'\n", line, test_dir(),
                 script->claim_count);
    script->claims[script->claim_count++] = claimed_lines(claim);
}

static struct script extract(const struct quick_start *start)
{
    struct script script = {0};
    write_format(&script.text, "set -e\n" PRELUDE);
    bool is_inside = false;
    for (struct page page = open_page(start->page); next_line(&page);) {
        if (heading_of(&page) != NULL)
            is_inside = text_equal(heading_of(&page), start->heading);
        else if (is_inside && page.language != NULL && text_equal(page.language, "sh"))
            add_line(&script, page.line);
    }
    return script;
}

/* The pages name fixed ports, and paths in the source tree. */
static void imitate_a_checkout(void)
{
    enter_test_folder();
    if (!enter_private_network() || shell("ip link set lo up").status != 0)
        test_skip("this needs a network namespace");
    output_of("ln -s '%s' build && ln -s '%s/etc' etc", test_build_dir(), test_source_dir());
    setenv("TMPDIR", test_dir(), 1);
    setenv("no_proxy", "*", 1);
}

static void skip_unless_replicas_are_built(void)
{
    write_file("probe.ini", "[replica]\nnode = a\n");
    if (strstr(shell("ferry check probe.ini").err, "libraft") != NULL &&
        getenv("REPLICAS_REQUIRED") == NULL)
        test_skip("this ferry was built without libraft");
}

TEST_EACH(a_quick_start_does_what_it_says, quick_starts)
{
    const char *page = quick_starts[_i].page;
    imitate_a_checkout();
    struct script script = extract(&quick_starts[_i]);
    ck_assert_msg(script.claim_count > 0, "%s does not say what it prints", page);
    if (strstr(writer_text(&script.text), "[replica]") != NULL)
        skip_unless_replicas_are_built();
    write_file("script", writer_text(&script.text));
    writer_free(&script.text);

    int status = shell("timeout --foreground 50 bash -x script >transcript 2>&1").status;
    ck_assert_msg(status == 0, "%s ended with %d:\n%s", page, status,
                  output_of("tail -c 1500 transcript"));
    for (size_t i = 0; i < script.claim_count; i++) {
        const char *printed = format("\n%s", read_file(format("printed-%zu", i)));
        ck_assert_msg(text_equal(printed, script.claims[i]), "%s promises:%sbut it printed:%.1500s",
                      page, script.claims[i], printed);
    }
}

/* ---- Links ---- */

/* As GitHub makes it. */
static const char *anchor_of(const char *heading)
{
    char anchor[256] = "";
    size_t length = 0;
    for (const char *next = heading; *next != '\0' && length < sizeof anchor - 1; next++)
        if (isalnum((unsigned char)*next) || strchr(" -_", *next) != NULL)
            anchor[length++] = (char)(*next == ' ' ? '-' : tolower((unsigned char)*next));
    return format("%s", anchor);
}

static bool has_anchor(const char *path, const char *anchor)
{
    for (struct page page = open_page(path); next_line(&page);)
        if (heading_of(&page) != NULL && text_equal(anchor_of(heading_of(&page)), anchor))
            return true;
    return false;
}

static bool resolves(const char *from, const char *link)
{
    const char *slash = strrchr(from, '/');
    int folder_length = slash == NULL ? 0 : (int)(slash - from + 1);
    int file_length = (int)strcspn(link, "#");
    const char *path =
        file_length == 0 ? from : format("%.*s%.*s", folder_length, from, file_length, link);
    return access(path, F_OK) == 0 &&
           (link[file_length] == '\0' || has_anchor(path, link + file_length + 1));
}

/* Returns how many there are. */
static size_t check_links(const char *path, const char **broken)
{
    size_t count = 0;
    for (struct page page = open_page(path); next_line(&page);) {
        const char *rest = page.language == NULL ? page.line : "";
        for (; (rest = strstr(rest, "](")) != NULL; count++) {
            rest += strlen("](");
            const char *link = format("%.*s", (int)strcspn(rest, ")"), rest);
            if (strstr(link, "://") == NULL && !resolves(path, link))
                *broken = format("%s\n%s: %s", *broken, path, link);
        }
    }
    return count;
}

TEST(every_link_resolves_and_the_readme_lists_every_page)
{
    enter_test_folder(); /* Or the first read would. */
    ck_assert_int_eq(chdir(test_source_dir()), 0);
    glob_t pages;
    ck_assert_int_eq(glob("{*,docs/*,api/include/*}.md", GLOB_BRACE, NULL, &pages), 0);
    const char *index = strstr(read_file("README.md"), "\n## Manual\n"), *broken = "";
    ck_assert_ptr_nonnull(index);
    size_t link_count = 0;
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        const char *path = pages.gl_pathv[i];
        link_count += check_links(path, &broken);
        if (strchr(path, '/') != NULL && strstr(index, format("](%s)", path)) == NULL)
            broken = format("%s\nREADME.md does not list %s", broken, path);
    }
    ck_assert_uint_gt(link_count, pages.gl_pathc);
    globfree(&pages);
    ck_assert_msg(broken[0] == '\0', "broken links:%.2500s", broken);
}
