"""What `weblode stream` runs."""

import gc
import logging
import signal
from threading import Event

from spark_jobs.live.sources import FolderSource, KafkaSource
from spark_jobs.live.stream import run_stream, stream_settings
from spark_jobs.session import start_session
from weblode.apps.cli.exits import as_command
from weblode.home import Home
from weblode.pipelines.recommend.live.consumer import Consumer
from weblode.pipelines.recommend.live.folders import live_lock
from weblode.pipelines.recommend.live.kafka import KafkaQueue

log = logging.getLogger("weblode")


def main() -> None:
    home = Home.from_environment()
    with as_command(), live_lock(home, "stream", refusal=f"A stream is already running in {home.path}."):
        settings = home.settings()
        consumer = Consumer(home, settings)
        queue = consumer.queue
        source = KafkaSource(queue, settings.live) if isinstance(queue, KafkaQueue) else FolderSource(home, queue)
        with start_session("weblode stream", stream_settings(settings, source)) as spark, consumer.background_tasks():
            stop = Event()
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: stop.set())
            targets = f"the lake and {settings.live.redis}" if settings.live.redis else "the lake, as no Redis is set"
            log.info("Streaming from %s to %s. Ctrl-C stops it.", source.name, targets)
            gc.freeze()  # else each full collection walks every imported module, in the middle of a batch
            run_stream(spark, source, consumer, stop)


if __name__ == "__main__":
    main()
