#include "tests/console/rig/site.h"

#include "base/memory.h"
#include "base/text.h"
#include "tests/support/scenes/desk.h"

#include <stdlib.h>

void site_add_user(const char *qmgr_name, const char *user)
{
    output_of("echo sesame | ferry user add -m %s %s", qmgr_name, user);
}

static struct site site_at(int port)
{
    return (struct site){
        .port = port, .url = format("http://127.0.0.1:%d", port), .options = AS_ANN};
}

struct site site_start_on(const char *host, const char *script, const char *settings)
{
    struct site site = site_at(free_port());
    site.daemon = daemon_start_with(
        "HUB", format(SITE_SCRIPT "%s", script),
        format("quiesce = 0\n[console]\nlisten = %s:%d\n%s", host, site.port, settings));
    return site;
}

struct site site_start(const char *script, const char *settings)
{
    struct site site = site_start_on("127.0.0.1", script, settings);
    site_add_user("HUB", "ann");
    return site;
}

struct member *site_start_trio(struct trio *trio, struct site sites[TRIO])
{
    *trio = trio_prepare(SITE_SCRIPT);
    trio_configure(trio, TRIO, "");
    for (int i = 0; i < TRIO; i++) {
        const char *path = format("%s.ini", trio->members[i].name);
        sites[i] = site_at(free_port());
        write_file(path,
                   format("%s[console]\nlisten = 127.0.0.1:%d\n", read_file(path), sites[i].port));
        member_launch(&trio->members[i]);
    }
    struct member *active = trio_await(trio, 2);
    site_add_user(at(active)->name, "ann");
    return active;
}

static struct answer call(const struct site *site, const char *path, const char *options)
{
    static ARRAY(json_t *) kept;
    const char *status =
        output_of("curl -q -sSg --noproxy '*' -D head -o body -w '%%{http_code}' %s %s '%s%s'",
                  site->options, options, site->url, path);
    struct answer answer = {(int)strtol(status, NULL, 10), read_file("head"), read_file("body"),
                            NULL};
    answer.json = *ARRAY_ADD(&kept) = json_loads(answer.body, 0, NULL);
    return answer;
}

struct answer site_get(const struct site *site, const char *path)
{
    return call(site, path, "");
}

struct answer site_post(const struct site *site, const char *path, const char *json)
{
    char *text = memory_text(json);
    for (char *quote = text; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    write_file("request", text);
    free(text);
    return call(site, path, "-H 'Content-Type: application/json' --data-binary @request");
}

static const char *text_at(json_t *json, const char *path)
{
    char *steps = memory_text(path), *rest = steps;
    for (const char *step; (step = strsep(&rest, ".")) != NULL;)
        json = json_is_array(json) ? json_array_get(json, strtoul(step, NULL, 10))
                                   : json_object_get(json, step);
    free(steps);
    if (json == NULL || json_is_string(json))
        return json == NULL ? "(absent)" : json_string_value(json);
    char *dumped = json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY);
    const char *text = format("%s", dumped);
    free(dumped);
    return text;
}

const char *answer_at(struct answer answer, const char *path)
{
    ck_assert_msg(answer.status == 200, "the status is %d: %.500s", answer.status, answer.body);
    return text_at(answer.json, path);
}

const char *answer_column(struct answer answer, const char *array, const char *path)
{
    const char *joined = "";
    for (size_t i = 0; i < json_array_size(json_object_get(answer.json, array)); i++)
        joined = format("%s%s%s", joined, i == 0 ? "" : ",",
                        answer_at(answer, format("%s.%zu.%s", array, i, path)));
    return joined;
}

void assert_answer(struct answer answer, int status, const char *part, const char *file, int line)
{
    ck_assert_msg(answer.status == status, "%s:%d: the status is %d, not %d: %.500s", file, line,
                  answer.status, status, answer.body);
    assert_contains(answer.body, part, true, file, line);
}

void site_bury(const struct site *site, const char *text, const char *destination, MQLONG reason)
{
    MQDLH header = {MQDLH_DEFAULT};
    header.Reason = reason;
    header.Encoding = MQENC_NATIVE;
    header.CodedCharSetId = MQCCSI_INHERIT;
    TEXT_TO_FIELD(header.DestQName, destination);
    TEXT_TO_FIELD(header.Format, MQFMT_STRING);
    struct letter letter = letter_of("");
    memcpy(letter.body, &header, sizeof header);
    text_copy(letter.body + sizeof header, sizeof letter.body - sizeof header, text);
    letter.length = (MQLONG)(sizeof header + strlen(text));
    letter.md.Persistence = MQPER_PERSISTENT;
    TEXT_TO_FIELD(letter.md.Format, MQFMT_DEAD_LETTER_HEADER);
    MQHCONN connection = mq_connect(&site->daemon);
    ASSERT_REASON(try_put1(connection, (MQOD[]){object_named("DEAD")}, &letter), MQRC_NONE);
    mq_disconnect(connection);
}

void site_run_journey(const char *script, const char *arguments)
{
    struct ran ran =
        shell("NODE_PATH='%s/browser/node_modules' node '%s/tests/console/clients/%s' %s",
              test_build_dir(), test_source_dir(), script, arguments);
    ck_assert_msg(strcmp(ran.out, "done\n") == 0, "%.3500s", ran.err);
}
