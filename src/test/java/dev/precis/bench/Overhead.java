package dev.precis.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.precis.wire.Output;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** From a breaching event's send to its committed checkpoint, less the model's time, under load. */
final class Overhead {
  private static final int EVENTS_PER_SECOND = 5_000;
  private static final int WARM_UP_SECONDS = 15;
  private static final int SECONDS = 45;

  /** Sessions start this many messages apart at most, so that their breaches are spread evenly. */
  private static final int STAGGER = 46;

  static final int LONGEST_SESSION = STAGGER + SECONDS * EVENTS_PER_SECOND / Headline.SESSIONS + 1;

  private final AtomicLongArray sentAt = new AtomicLongArray(Headline.SESSIONS * LONGEST_SESSION);
  private final List<Long> overheads = new ArrayList<>();
  private volatile long countFrom = Long.MAX_VALUE;

  private Overhead() {}

  static void run(Servers servers, Fleet fleet, ObjectNode report)
      throws IOException, InterruptedException {
    System.gc();
    Overhead overhead = new Overhead();
    try (Trial trial =
            new Trial(
                servers,
                "paced",
                "models.quick.base_url=" + servers.slowModel,
                "models.quick.max_concurrent=2000");
        Product product = new Product(trial);
        Producer<byte[], byte[]> producer =
            new KafkaProducer<>(
                Map.of("bootstrap.servers", servers.broker),
                new ByteArraySerializer(),
                new ByteArraySerializer());
        KafkaConsumer<byte[], byte[]> compacted = trial.reader(trial.topics().compacted())) {
      CompletableFuture<Long> sent =
          CompletableFuture.supplyAsync(
              () -> overhead.send(fleet, producer, trial), work -> new Thread(work).start());
      while (!sent.isDone() || !product.isIdle()) {
        compacted
            .poll(Duration.ofMillis(100))
            .forEach(
                record ->
                    overhead.note(trial.wire.readCompacted(record.value()), System.nanoTime()));
      }
      Figures.awaitEnd(trial, product, sent.join());
      product.check(sent.join());
    }
    servers.deleteTopics("paced");
    List<Long> sorted = overhead.overheads.stream().sorted().toList();
    assertThat(sorted).hasSizeGreaterThan(1_000);
    report.put("overhead_p99_ms", sorted.get(sorted.size() * 99 / 100));
    report
        .putObject("overhead")
        .put("events_per_second", EVENTS_PER_SECOND)
        .put("compactions", sorted.size())
        .put("p50_ms", sorted.get(sorted.size() / 2))
        .put("max_ms", sorted.get(sorted.size() - 1));
  }

  private long send(Fleet fleet, Producer<byte[], byte[]> producer, Trial trial) {
    int[] next = new int[Headline.SESSIONS];
    long count = 0;
    for (int session = 0; session < next.length; session++) {
      for (; next[session] < session % STAGGER; next[session]++, count++) {
        var unused = producer.send(fleet.event(trial.topics().events(), session, next[session]));
      }
    }
    producer.flush();
    long start = System.nanoTime();
    countFrom = start + TimeUnit.SECONDS.toNanos(WARM_UP_SECONDS);
    for (int i = 0; i < SECONDS * EVENTS_PER_SECOND; i++, count++) {
      // The time at which it was due counts as its send, so a sender that falls behind hides
      // nothing.
      long due = start + i * 1_000_000_000L / EVENTS_PER_SECOND;
      while (System.nanoTime() < due) {
        LockSupport.parkNanos(1_000_000);
      }
      int session = i % next.length;
      sentAt.set(session * LONGEST_SESSION + next[session], due);
      var unused = producer.send(fleet.event(trial.topics().events(), session, next[session]++));
    }
    producer.flush();
    return count;
  }

  private void note(Output.Compacted compacted, long now) {
    int session =
        Integer.parseInt(compacted.sessionId().substring(compacted.sessionId().indexOf('-') + 1));
    long sent =
        sentAt.get(
            session * LONGEST_SESSION + (int) compacted.checkpoint().range().throughSeq() - 1);
    if (sent >= countFrom) {
      // A fold that outgrows the model's window takes several calls.
      long calls = compacted.checkpoint().author().outputTokens() / LightModel.TOKENS_A_REPLY;
      overheads.add(
          Duration.ofNanos(now - sent).minus(Servers.SLOW_CALL.multipliedBy(calls)).toMillis());
    }
  }
}
