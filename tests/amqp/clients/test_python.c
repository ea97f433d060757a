/* Celery and pika, as Debian has them. `make test-amqp` installs them, and runs this. */
#include "base/text.h"
#include "tests/support/scenes/desk.h"
#include "tests/support/scenes/hutch.h"

static const char *python(const char *url)
{
    return format("env URL='%s' PYTHONDONTWRITEBYTECODE=1 PYTHONPATH='%s/tests/amqp/clients' "
                  "/usr/bin/python3",
                  url, test_source_dir());
}

TEST(celery_retries_tasks_behind_many_scheduled_ones)
{
    struct hutch hutch = hutch_start("", "");
    spawn("exec %s -m celery -A shop worker --pool threads -c 1 --without-mingle >worker.log 2>&1",
          python(hutch.url));
    ck_assert_str_eq(output_of("%s -m shop celery", python(hutch.url)), "[0, 2, 4]\n");
    daemon_stop(&hutch.daemon);
}

TEST(pika_publishes_and_gets_over_tls)
{
    int port = free_port();
    struct hutch hutch = hutch_start("", format("[amqp]\ntls_listen = 127.0.0.1:%d", port));
    const char *url = format("amqp://" HUTCH_USER ":" HUTCH_PASSWORD "@127.0.0.1:%d", port);
    ck_assert_str_eq(output_of("ferry cert >hub.pem && %s -m shop pika", python(url)), "1000000\n");
    daemon_stop(&hutch.daemon);
}

static struct letter await_letter(struct queue_handle queue, const MQBYTE24 correlation_id)
{
    struct letter letter = letter_of("");
    letter.gmo.Options = MQGMO_WAIT;
    letter.gmo.WaitInterval = 30000;
    memcpy(letter.md.CorrelId, correlation_id, MQ_CORREL_ID_LENGTH);
    ASSERT_REASON(try_get(queue, &letter), MQRC_NONE);
    return letter;
}

static void answer_one(const struct daemon *daemon, const char *queue)
{
    MQHCONN connection = mq_connect(daemon);
    struct letter request =
        await_letter(mq_open(connection, queue, MQOO_INPUT_SHARED), (const MQBYTE *)MQCI_NONE);
    put_reply(connection, &request, format("%s to %s", daemon->name, request.body));
    mq_disconnect(connection);
}

static const char *ask(const struct daemon *daemon, const char *queue)
{
    MQHCONN connection = mq_connect(daemon);
    struct letter request = letter_of(daemon->name);
    request.md.MsgType = MQMT_REQUEST;
    TEXT_TO_FIELD(request.md.ReplyToQ, "REPLIES");
    ASSERT_REASON(try_put(mq_open(connection, queue, MQOO_OUTPUT), &request), MQRC_NONE);
    struct letter reply =
        await_letter(mq_open(connection, "REPLIES", MQOO_INPUT_SHARED), request.md.MsgId);
    mq_disconnect(connection);
    return format("%s", reply.body);
}

TEST(pika_and_mqi_programs_answer_each_other_here_and_across_a_channel)
{
    struct pair pair;
    struct hutch hutch = hutch_start_pair(&pair);
    mqsc(&pair.shop, "DEFINE QLOCAL(LOCAL)\nDEFINE QLOCAL(PYTHON)\nDEFINE QLOCAL(REPLIES)");
    mqsc(&pair.depot, "DEFINE QREMOTE(PYTHON) RNAME(PYTHON) RQMNAME(SHOP)\nDEFINE QLOCAL(REPLIES)");
    pid_t client = spawn("exec %s -m shop ask >answers", python(hutch.url));
    for (int way = 0; way < 2; way++) {
        answer_one(&pair.shop, "LOCAL");
        answer_one(&pair.depot, "ORDERS");
    }
    ck_assert_int_eq(await_exit(client), 0);
    ck_assert_str_eq(read_file("answers"), "SHOP to queue True\nDEPOT to queue True\n"
                                           "SHOP to direct True\nDEPOT to direct True\n");

    pid_t server = spawn("exec %s -m shop answer", python(hutch.url));
    ck_assert_str_eq(ask(&pair.shop, "PYTHON"), "shop");
    ck_assert_str_eq(ask(&pair.depot, "PYTHON"), "depot");
    ck_assert_int_eq(await_exit(server), 0);
    pair_stop(&pair);
}
