/* Celery and pika, as Debian has them. `make test-amqp` installs them, and runs this. */
#include "tests/support/hutch.h"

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
