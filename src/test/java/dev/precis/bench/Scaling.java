package dev.precis.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.precis.message.Json;
import dev.precis.session.Envelope;
import dev.precis.session.Event;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Whether an event's cost holds as sessions grow long, grow many, or wait for a model. The case to
 * compare with runs last, so that no ratio gains from the compiler's later work.
 */
final class Scaling {
  private static final int LONG_SESSIONS = 250;
  static final int LONGEST_SESSION = 1_200;

  private static final int MANY_SESSIONS = 100_000;
  private static final int MESSAGES_OF_MANY = 60;
  private static final int CALLS_IN_FLIGHT = 2_000;

  private Scaling() {}

  /** CPU for each event at a threshold of 100,000 tokens, against the default on the same input. */
  static void longSessions(Servers servers, Fleet fleet, ObjectNode report)
      throws IOException, InterruptedException {
    long events = Headline.load(servers, fleet, "long", LONG_SESSIONS, LONGEST_SESSION);
    Headline.warmUp(servers, "long", events, List.of(Product::new));
    Figures large =
        run(
            servers,
            "long",
            events,
            "compaction.strategy=token_estimate",
            "compaction.token_threshold=100000");
    compare(report.putObject("long_sessions"), run(servers, "long", events), large);
    servers.deleteTopics("long");
  }

  /**
   * CPU for each event with 100,000 sessions against 2,000, each session long enough to compact.
   */
  static void manySessions(Servers servers, Fleet fleet, ObjectNode report)
      throws IOException, InterruptedException {
    long few = Headline.load(servers, fleet, "few", Headline.SESSIONS, MESSAGES_OF_MANY);
    Headline.warmUp(servers, "few", few, List.of(Product::new));

    // Each session is owed one timed flush, and the short run would end before any was due.
    String unflushed = "archive.flush_interval=1h";
    Figures many =
        run(
            servers,
            "many",
            Headline.load(servers, fleet, "many", MANY_SESSIONS, MESSAGES_OF_MANY),
            unflushed);
    List<Figures> usual = new ArrayList<>();
    while (usual.size() < 3) {
      usual.add(run(servers, "few", few, unflushed));
    }
    compare(report.putObject("many_sessions"), Figures.median(usual), many);
    servers.deleteTopics("many");
  }

  /** Other sessions' events a second with 2,000 calls in flight, against none. */
  static void callsInFlight(Servers servers, Fleet fleet, ObjectNode report)
      throws IOException, InterruptedException {
    others(servers, fleet, 0);
    others(servers, fleet, CALLS_IN_FLIGHT);
    List<Long> alone = new ArrayList<>();
    List<Long> beside = new ArrayList<>();
    for (int round = 0; round < 3; round++) {
      beside.add(others(servers, fleet, CALLS_IN_FLIGHT));
      alone.add(others(servers, fleet, 0));
    }
    Collections.sort(alone);
    Collections.sort(beside);
    report
        .putObject("calls_in_flight")
        .put("ratio", Headline.ratio(beside.get(1), alone.get(1)))
        .putPOJO("alone", alone)
        .putPOJO("beside", beside);
  }

  private static long others(Servers servers, Fleet fleet, int calls)
      throws IOException, InterruptedException {
    String input = "beside-" + UUID.randomUUID();
    String[] stalled = {
      "profiles.stalled.model_role=silent",
      "models.silent.provider=openai",
      "models.silent.model=scripted",
      "models.silent.base_url=" + servers.silentModel,
      "models.silent.max_concurrent=" + CALLS_IN_FLIGHT,
      "models.silent.timeout=10m"
    };
    try (Trial trial = new Trial(servers, input, stalled);
        Product product = new Product(trial);
        Producer<byte[], byte[]> producer = trial.producer()) {
      byte[] configure = trial.wire.writeEvent(new Envelope(new Event.Configure("stalled")));
      for (int i = 0; i < calls; i++) {
        var unused =
            producer.send(
                new ProducerRecord<>(
                    input, Fleet.id(Headline.SESSIONS + i).getBytes(UTF_8), configure));
      }
      int before = servers.heldCalls();
      fleet.play(producer, input, Headline.SESSIONS, calls, MESSAGES_OF_MANY + 10);
      await().atMost(Duration.ofMinutes(2)).until(() -> servers.heldCalls() - before >= calls);

      long events = (long) Headline.SESSIONS * 100;
      long start = System.nanoTime();
      fleet.play(producer, input, 0, Headline.SESSIONS, 100);
      long all = events + calls * (MESSAGES_OF_MANY + 11L);
      await()
          .pollInterval(Duration.ofMillis(25))
          .atMost(Duration.ofMinutes(5))
          .until(() -> trial.committed() == all);
      await()
          .pollInterval(Duration.ofMillis(100))
          .atMost(Duration.ofMinutes(5))
          .until(() -> product.pendingJobs() == calls);
      return events * 1_000_000_000 / (System.nanoTime() - start);
    } finally {
      servers.deleteTopics(input);
    }
  }

  private static Figures run(Servers servers, String input, long events, String... settings)
      throws IOException, InterruptedException {
    try (Trial trial = new Trial(servers, input, settings)) {
      Figures figures = Figures.measure(trial, Product::new, events);
      System.out.println(input + " " + String.join(" ", settings) + " " + Json.of(figures));
      return figures;
    }
  }

  private static void compare(ObjectNode report, Figures usual, Figures scaled) {
    report
        .put("cpu_ratio", Headline.ratio(scaled.cpuMicros(), usual.cpuMicros()))
        .putPOJO("usual", usual)
        .putPOJO("scaled", scaled);
  }
}
