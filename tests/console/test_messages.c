/* What the console's API does with messages. */
#include "base/text.h"
#include "tests/console/rig/site.h"
#include "tests/support/peers/speaker.h"

static struct answer browse(const struct site *site, const char *queue)
{
    return site_get(site, format("/api/messages?queue=%s", queue));
}

static const char *token_at(const struct site *site, const char *queue, int position)
{
    return answer_at(browse(site, queue), format("messages.%d.token", position));
}

static struct answer open_first(const struct site *site, const char *queue)
{
    return site_get(site,
                    format("/api/message?queue=%s&token=%s", queue, token_at(site, queue, 0)));
}

static void check_forms_of_data(const struct site *site)
{
    site_post(site, "/api/put",
              "{'queue': 'B', 'message': {'body': {'base64': 'yIWTk5Y='}, "
              "'descriptor': {'CodedCharSetId': 500}}}");
    struct answer ebcdic = open_first(site, "B");
    ASSERT_AT(ebcdic, "text", "Hello");
    ASSERT_AT(ebcdic, "data.base64", "yIWTk5Y=");

    output_of("ferry get B && printf 'x%%0150000d' 0 | sed 's/0/é/g' | ferry put B");
    struct answer cut = open_first(site, "B");
    ASSERT_AT(cut, "has_more_data", "true");
    ASSERT_AT(cut, "data_length", "300001");
    ck_assert_uint_eq(strlen(answer_at(cut, "text")), 256 * KIB - 1);

    site_post(site, "/api/put", "{'queue': 'THERE', 'message': {'body': {'base64': 'AAE='}}}");
    struct answer routed = open_first(site, "FAR");
    ASSERT_AT(routed, "headers.0.fields", "{\"RemoteQName\":\"X\",\"RemoteQMgrName\":\"FAR\"}");
    ASSERT_AT(routed, "text", "null");
}

TEST(a_put_outlasts_a_kill_and_is_shown_decoded)
{
    struct site site = site_start("DEFINE QLOCAL(FAR) USAGE(XMITQ)\nDEFINE QMODEL(MODEL)\n"
                                  "DEFINE QREMOTE(THERE) RNAME(X) RQMNAME(FAR)\n"
                                  "DEFINE QLOCAL(PAY)\n"
                                  "SET POLICY(PAY) ENCALG(AES128) RECIP('CN=ann')\n",
                                  "");
    struct answer put = site_post(&site, "/api/put",
                                  "{'queue': 'A', 'message': {'body': '<b>é</b>', 'descriptor': "
                                  "{'Priority': 7, 'UserIdentifier': 'forged'}, 'properties': "
                                  "[{'name': 'Size', 'type': 'i4', 'value': '3'}]}}");
    daemon_kill(&site.daemon);
    daemon_resume(&site.daemon);
    struct answer message = open_first(&site, "A");
    ASSERT_AT(message, "text", "<b>é</b>");
    ASSERT_AT(message, "descriptor.MsgId", answer_at(put, "descriptor.MsgId"));
    ASSERT_AT(message, "descriptor.Priority", "7");
    ASSERT_AT(message, "descriptor.UserIdentifier", "mqm");
    ASSERT_AT(message, "properties.0.value", "3");
    check_forms_of_data(&site);

    static const struct {
        const char *json, *cause;
        int status;
    } mistakes[] = {
        {"{'queue': 'NONE', 'message': {'body': ''}}", "2085", 404},
        {"{'queue': 'MODEL', 'message': {'body': ''}}", "is a model", 409},
        {"{'queue': 'PAY', 'message': {'body': ''}}", "has a policy", 409},
        {"{'queue': 'A B', 'message': {'body': ''}}", "must be a name", 400},
        {"{'queue': 'A'}", "is missing", 400},
        {"{'queue': 'A', 'body': ''}", "has no parameter", 400},
        {"{'queue': 'A', 'message': {'body': '', 'descriptor': {'Colour': 1}}}", "Colour", 400},
    };
    for (size_t i = 0; i < QM_COUNT(mistakes); i++)
        ASSERT_ANSWER(site_post(&site, "/api/put", mistakes[i].json), mistakes[i].status,
                      mistakes[i].cause);
    daemon_stop(&site.daemon);
}

TEST(a_backlog_on_disk_is_paged_through_and_moved_whole)
{
    struct site site = site_start("ALTER QLOCAL(B) MAXDEPTH(700)", "");
    const char *before = output_of("seq 1000 | sed 's/.*/{\"body\": \"&\", \"descriptor\": "
                                   "{\"PutApplName\": \"till\"}, \"properties\": [{\"name\": "
                                   "\"n\", \"value\": \"&\"}]}/' >lines && ferry import A lines "
                                   ">&2 && ferry export A");
    daemon_stop(&site.daemon);
    daemon_resume(&site.daemon);
    struct answer page = site_get(&site, "/api/messages?queue=A&limit=300");
    ASSERT_AT(page, "has_more", "true");
    page = site_get(&site, format("/api/messages?queue=A&limit=2&after=%s",
                                  answer_at(page, "messages.299.token")));
    ck_assert_str_eq(answer_column(page, "messages", "preview"), "301,302");

    ASSERT_ANSWER(site_post(&site, "/api/move", "{'queue': 'A', 'to': 'A'}"), 409, "come back");
    struct answer moved = site_post(&site, "/api/move", "{'queue': 'A', 'to': 'B'}");
    daemon_kill(&site.daemon);
    ASSERT_AT(moved, "done", "700");
    ASSERT_AT(moved, "failures.0.reason_name", "MQRC_Q_FULL");
    daemon_resume(&site.daemon);
    ck_assert_int_eq(depth_of(&site.daemon, "B"), 700);
    ck_assert(text_equal(output_of("ferry export B && ferry export A"), before));
    daemon_stop(&site.daemon);
}

TEST(a_move_loses_neither_an_address_nor_a_publication)
{
    struct site site = site_start("DEFINE QLOCAL(FAR) USAGE(XMITQ)\nDEFINE QLOCAL(X) USAGE(XMITQ)\n"
                                  "DEFINE QREMOTE(THERE) RNAME(Z) RQMNAME(FAR)\n"
                                  "DEFINE QREMOTE(OTHER) RNAME(Y) RQMNAME(FAR)\n"
                                  "DEFINE TOPIC(T) TOPICSTR('t')\n"
                                  "DEFINE QALIAS(T) TARGTYPE(TOPIC) TARGET(T)\n",
                                  "");
    const char *before = output_of("ferry put THERE routed >&2 && ferry export FAR");
    ASSERT_AT(site_post(&site, "/api/move", "{'queue': 'FAR', 'to': 'A'}"), "done", "1");
    ASSERT_AT(open_first(&site, "A"), "headers.0.fields.RemoteQName", "Z");
    ASSERT_AT(site_post(&site, "/api/move", "{'queue': 'A', 'to': 'FAR'}"), "done", "1");
    ASSERT_AT(site_post(&site, "/api/move", "{'queue': 'FAR', 'to': 'X'}"), "done", "1");
    ck_assert_str_eq(output_of("ferry export X"), before);
    ASSERT_AT(site_post(&site, "/api/move", "{'queue': 'X', 'to': 'OTHER'}"), "done", "1");
    ck_assert_str_eq(output_of("ferry get FAR"), "routed\n");

    output_of("ferry put A news");
    ASSERT_AT(site_post(&site, "/api/move", "{'queue': 'A', 'to': 'T'}"), "failures.0.error",
              "no subscription matches");
    mqsc(&site.daemon, "DEFINE SUB(S) TOPICSTR('t') DEST(B)");
    ASSERT_AT(site_post(&site, "/api/move", "{'queue': 'A', 'to': 'T'}"), "done", "1");
    ck_assert_str_eq(output_of("ferry get B"), "news\n");
    daemon_stop(&site.daemon);
}

static void check_retries(const struct site *site)
{
    site_bury(site, "first", "B", MQRC_Q_FULL);
    site_bury(site, "barred", "B", MQRC_NOT_AUTHORIZED);
    site_bury(site, "lost", "NOWHERE", MQRC_UNKNOWN_OBJECT_NAME);
    site_bury(site, "circular", "DEAD", MQRC_Q_FULL);
    output_of("ferry put DEAD bare");
    site_bury(site, "last", "B", MQRC_Q_FULL);
    struct answer letter = open_first(site, "DEAD");
    ASSERT_AT(letter, "headers.0.fields.DestQName", "B");
    ASSERT_AT(letter, "dead_letter.reason_name", "MQRC_Q_FULL");
    ASSERT_AT(letter, "text", "first");

    struct answer retried = site_post(site, "/api/retry", "{'queue': 'DEAD'}");
    ASSERT_AT(retried, "done", "2");
    ck_assert_str_eq(answer_column(retried, "failures", "reason"), "2035,2085,2152,2141");
    ck_assert_str_eq(answer_column(browse(site, "DEAD"), "messages", "descriptor.BackoutCount"),
                     "0,0,0,0");
    const char *chosen = format("{'queue': 'DEAD', 'tokens': ['%s']}", token_at(site, "DEAD", 0));
    ASSERT_AT(site_post(site, "/api/retry", chosen), "done", "1");
    ASSERT_AT(site_post(site, "/api/retry", chosen), "gone", "1");
    ck_assert_str_eq(output_of("ferry get B"), "first\nlast\nbarred\n");
}

TEST(dead_letters_are_retried_and_queues_purged)
{
    struct site site = site_start("", "");
    check_retries(&site);
    ASSERT_AT(site_post(&site, "/api/purge", "{'queue': 'DEAD'}"), "done", "3");
    ck_assert_int_eq(depth_of(&site.daemon, "DEAD"), 0);

    output_of("ferry put A 1 2 3 4");
    ASSERT_ANSWER(site_post(&site, "/api/discard", "{'queue': 'A'}"), 400, "is missing");
    ASSERT_ANSWER(
        site_post(&site, "/api/discard", format("{'queue': 'A', 'tokens': ['%032d']}", 0)), 400,
        "tokens");
    ASSERT_AT(site_post(&site, "/api/discard", "{'queue': 'A', 'tokens': []}"), "done", "0");
    const char *second = token_at(&site, "A", 1);
    site_post(&site, "/api/discard", format("{'queue': 'A', 'tokens': ['%s']}", second));
    ck_assert_str_eq(answer_column(browse(&site, "A"), "messages", "preview"), "1,3,4");
    ASSERT_ANSWER(site_get(&site, format("/api/message?queue=A&token=%s", second)), 404, "2033");
    ASSERT_AT(site_get(&site, format("/api/messages?queue=A&after=%s", second)),
              "messages.0.preview", "3");

    MQHCONN connection = mq_connect(&site.daemon);
    ck_assert_str_eq(get_text(mq_open(connection, "A", MQOO_INPUT_SHARED), MQGMO_SYNCPOINT), "1");
    ASSERT_AT(site_post(&site, "/api/purge", "{'queue': 'A'}"), "done", "2");
    mq_back_out(connection);
    mq_disconnect(connection);
    ck_assert_str_eq(output_of("ferry get A"), "1\n");
    ASSERT_CONTAINS(daemon_log(&site.daemon), "discarded 2 of the messages on A");
    daemon_stop(&site.daemon);
}

static void put_with_headers(const struct site *site)
{
    static const char folder[] = "<own><a>1</a></own> ";
    MQRFH2 header = {MQRFH2_DEFAULT};
    header.StrucLength = sizeof header + sizeof(MQLONG) + sizeof folder - 1;
    TEXT_TO_FIELD(header.Format, MQFMT_STRING);
    struct writer data = {0};
    write_bytes(&data, &header, sizeof header);
    write_u32(&data, sizeof folder - 1);
    write_format(&data, "%sbehind", folder);
    struct letter letter = letter_of("");
    memcpy(letter.body, data.bytes, data.length);
    letter.length = (MQLONG)data.length;
    writer_free(&data);
    TEXT_TO_FIELD(letter.md.Format, MQFMT_RF_HEADER_2);
    MQHCONN connection = mq_connect(&site->daemon);
    ASSERT_REASON(try_put(mq_open(connection, "A", MQOO_OUTPUT), &letter), MQRC_NONE);
    mq_disconnect(connection);
}

TEST(headers_are_decoded_and_false_ones_are_shown_as_data)
{
    int port = free_port();
    struct site site = site_start("", format("[amqp]\nlisten = 127.0.0.1:%d", port));
    put_with_headers(&site);
    struct answer message = open_first(&site, "A");
    ASSERT_AT(message, "headers.0.fields.NameValueData", "[\"<own><a>1</a></own>\"]");
    ASSERT_AT(message, "text", "behind");

    site_post(&site, "/api/put",
              "{'queue': 'DEAD', 'message': {'body': 'DLH ', 'descriptor': {'Format': 'MQDEAD'}}}");
    message = open_first(&site, "DEAD");
    ASSERT_AT(message, "headers", "[]");
    ASSERT_AT(message, "text", "DLH ");

    site_add_user("HUB", "app --allow '**'");
    struct speaker speaker = speaker_log_in(port, "app", "sesame");
    speaker_open(&speaker, 0);
    publish(&speaker, "", "B", "by AMQP");
    ck_assert_uint_eq(count_messages(&speaker, "B"), 1);
    speaker_close(&speaker);
    ASSERT_AT(open_first(&site, "B"), "headers.0.fields.routing_key", "B");
    daemon_stop(&site.daemon);
}

TEST(a_move_that_races_a_consumer_and_a_stop_repeats_and_loses_nothing)
{
    struct site site =
        site_start("ALTER QLOCAL(A) MAXDEPTH(8000)\nALTER QLOCAL(B) MAXDEPTH(8000)", "");
    output_of("seq 8000 | tee all | ferry put A");
    site_get(&site, "/api/status");
    pid_t consumer = spawn("exec ferry get A -n 300 >taken");
    pid_t mover =
        spawn("exec curl -q -s --noproxy '*' " AS_ANN " -H 'Content-Type: application/json' "
              "-d '{\"queue\": \"A\", \"to\": \"B\"}' %s/api/move >outcome",
              site.url);
    MQHCONN connection = mq_connect(&site.daemon);
    ck_assert_str_ne(
        get_text(mq_open(connection, "B", MQOO_BROWSE), MQGMO_BROWSE_FIRST | MQGMO_WAIT), "(2033)");
    mq_disconnect(connection);
    ck_assert_int_eq(await_exit(consumer), 0);
    daemon_stop(&site.daemon);
    await_exit(mover);
    daemon_resume(&site.daemon);
    output_of("(ferry browse A && ferry browse B && cat taken) | sort -n | cmp - all");
    daemon_stop(&site.daemon);
}
