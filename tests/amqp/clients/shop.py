"""Stock Python clients. usage: shop.py celery|pika|ask|answer, with the server's address in URL."""
import os
import ssl
import sys
import uuid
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


def ask() -> None:
    """Asks both servers, with each way of taking replies, and says whether its own id came back."""
    with pika.BlockingConnection(pika.URLParameters(os.environ["URL"])) as connection:
        own_queue = connection.channel().queue_declare("", exclusive=True).method.queue
        for way, reply_to in ("queue", own_queue), ("direct", "amq.rabbitmq.reply-to"):
            channel = connection.channel()
            replies: list[tuple[Any, ...]] = []
            channel.basic_consume(reply_to, lambda *reply: replies.append(reply), auto_ack=True)
            for service in "LOCAL", "ORDERS":
                request = pika.BasicProperties(reply_to=reply_to, correlation_id=str(uuid.uuid4()))
                channel.basic_publish("", service, way.encode(), request)
                while not replies:
                    connection.process_data_events(None)
                _, _, reply, body = replies.pop()
                print(body.decode(), reply.correlation_id == request.correlation_id)


def answer() -> None:
    """Serves two requests."""
    with pika.BlockingConnection(pika.URLParameters(os.environ["URL"])) as connection:
        channel = connection.channel()
        for delivery, request, body in channel.consume("PYTHON"):
            reply = pika.BasicProperties(correlation_id=request.correlation_id)
            channel.basic_publish("", request.reply_to, body.lower(), reply)
            channel.basic_ack(delivery.delivery_tag)
            if delivery.delivery_tag == 2:
                break


if __name__ == "__main__":
    {"celery": run_tasks, "pika": ask_over_tls, "ask": ask, "answer": answer}[sys.argv[1]]()
