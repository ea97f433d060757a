/* GnuCOBOL programs exchange messages with C ones through a real queue manager. */
#include "tests/support/mqi.h"

#ifdef __SANITIZE_ADDRESS__
#define RUNTIME "-Q -fsanitize=address" /* The sanitized library needs it loaded first. */
#else
#define RUNTIME ""
#endif

static const char *const libraries[] = {"mqmcb", "mqicb_r"};

static void compile(const char *source, const char *library)
{
    output_of("build='%s'; cobc -x -std=ibm -fnotrunc -fstatic-call " RUNTIME " -o program "
              "-I \"$build/include/cobcpy64\" '%s/%s' -L \"$build/lib\" -l%s "
              "-Q \"-Wl,-rpath,$build/lib\"",
              test_build_dir(), test_source_dir(), source, library);
}

TEST_EACH(cobol_gets_from_c_and_c_from_cobol, libraries)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(Q) MAXDEPTH(1234)\n");
    struct queue_handle queue = mq_open(mq_connect(&daemon), "Q", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    struct letter other = letter_of("other"), sent = letter_of("from C");
    other.md.Priority = 9;
    sent.md.Priority = 7;
    memcpy(sent.md.CorrelId, "wanted                  ", MQ_CORREL_ID_LENGTH);
    ASSERT_REASON(try_put(queue, &other), MQRC_NONE);
    ASSERT_REASON(try_put(queue, &sent), MQRC_NONE);

    compile("tests/api/cobol/exchange.cob", libraries[_i]);
    ck_assert_str_eq(output_of("./program"), "failed 0002 2085\n"
                                             "depths Q 0002 1234\n"
                                             "got from C 0007 0000\n"
                                             "got from C 0007 0001\n"
                                             "tidy\n"
                                             "failed 0002 2018\n");

    ck_assert_str_eq(get_text(queue, 0), "other");
    struct letter answer = letter_of("");
    ASSERT_REASON(try_get(queue, &answer), MQRC_NONE);
    ck_assert_str_eq(answer.body, "from COBOL");
    ck_assert_int_eq(answer.md.Priority, 3);
    ck_assert_int_eq(answer.md.Encoding, 273);
    ck_assert_mem_eq(answer.md.MsgId, "named by COBOL          ", MQ_MSG_ID_LENGTH);
    ck_assert_mem_eq(answer.md.CorrelId, sent.md.MsgId, MQ_CORREL_ID_LENGTH);
    ck_assert_str_eq(drain(queue), "");
    mq_disconnect(queue.connection);
}

TEST(cobol_subscribes_and_publishes)
{
    daemon_start("QM", "DEFINE TOPIC(PRICES) TOPICSTR('prices')");
    output_of("ferry publish --retain prices/fig kept");
    compile("tests/api/cobol/topics.cob", "mqmcb");
    ck_assert_str_eq(output_of("./program"), "0000 prices/+\nkept\nfresh\n0001 requested\nkept\n");
}

TEST(sample_answers_the_c_sample)
{
    daemon_start("QM", "DEFINE QLOCAL(ORDERS)\nDEFINE QLOCAL(REPLIES)\n");
    compile("api/samples/acknowledge.cob", "mqmcb");
    ck_assert_str_eq(output_of("order QM ORDERS REPLIES 2 && ./program QM ORDERS && "
                               "ferry get REPLIES"),
                     "received order 1\nreceived order 2\n");

    struct ran failed = shell("./program QM MISSING");
    ck_assert_int_eq(failed.status, 1);
    ASSERT_CONTAINS(failed.err, "2085");
}

TEST(the_trace_explains_a_program_that_has_the_wrong_byte_order)
{
    daemon_start("QM", "DEFINE QLOCAL(ORDERS)\n");
    compile("api/samples/acknowledge.cob", "mqmcb -fbinary-byteorder=native");
    ASSERT_CONTAINS(shell("FERRY_TRACE=1 ./program QM ORDERS").err,
                    "the MQOD has an unknown Version, or the wrong byte order");
}
