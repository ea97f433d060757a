"""Stock Python clients. usage: shop.py celery|pika, with the server's address in URL."""
import os
import ssl
import sys
from typing import Any

import celery
import pika

app = celery.Celery("shop", broker=os.environ["URL"], backend="rpc://")
app.conf.worker_prefetch_multiplier = 2


@app.task(bind=True, name="shop.double")
def double(task: Any, number: int) -> int:
    if task.request.retries == 0:
        raise task.retry(countdown=0.1)
    return 2 * number


def run_tasks() -> None:
    """Tasks that are scheduled for later, more of them than the prefetch, must hold up no other."""
    for number in range(10):
        double.apply_async((number,), countdown=3600)
    results = [double.delay(number) for number in range(3)]
    print([result.get(timeout=40) for result in results])


def ask_over_tls() -> None:
    context = ssl.create_default_context(cafile="hub.pem")
    context.check_hostname = False
    parameters = pika.URLParameters(os.environ["URL"])
    parameters.ssl_options = pika.SSLOptions(context)
    with pika.BlockingConnection(parameters) as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        queue = channel.queue_declare("", exclusive=True).method.queue
        channel.basic_publish("", queue, b"x" * 1000000)
        print(len(channel.basic_get(queue, auto_ack=True)[2]))


if __name__ == "__main__":
    {"celery": run_tasks, "pika": ask_over_tls}[sys.argv[1]]()
