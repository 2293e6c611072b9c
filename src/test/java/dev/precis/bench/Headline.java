package dev.precis.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.precis.message.Json;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Producer;

/** Précis, the textbook aggregate and a pass-through, on one input and one broker. */
final class Headline {
  static final int SESSIONS = 2_000;
  static final int MESSAGES_EACH = Integer.getInteger("bench.messages", 150);

  private static final int ROUNDS = Integer.getInteger("bench.rounds", 3);

  private Headline() {}

  static void run(Servers servers, Fleet fleet, ObjectNode report)
      throws IOException, InterruptedException {
    race("product", Product::new, servers, fleet, report);
  }

  /** The same race, with the libraries' share of the work in Précis's place. */
  static void bound(Servers servers, Fleet fleet, ObjectNode report)
      throws IOException, InterruptedException {
    race("writes_alone", WritesAlone::new, servers, fleet, report.putObject("bound"));
  }

  private static void race(
      String entrant,
      Function<Trial, Contender> start,
      Servers servers,
      Fleet fleet,
      ObjectNode report)
      throws IOException, InterruptedException {
    Map<String, Function<Trial, Contender>> contenders = new LinkedHashMap<>();
    contenders.put(entrant, start);
    contenders.put("textbook", Textbook::new);
    contenders.put("pass_through", PassThrough::new);
    long events = load(servers, fleet, "headline", SESSIONS, MESSAGES_EACH);

    warmUp(servers, "headline", events, contenders.values());

    Map<String, List<Figures>> runs = new LinkedHashMap<>();
    List<String> order = new ArrayList<>(contenders.keySet());
    for (int round = 1; round <= ROUNDS; round++) {
      for (String name : order) {
        try (Trial trial = new Trial(servers, "headline")) {
          Figures figures = Figures.measure(trial, contenders.get(name), events);
          System.out.printf("round %d  %-13s %s%n", round, name, Json.of(figures));
          runs.computeIfAbsent(name, unused -> new ArrayList<>()).add(figures);
        }
      }
      Collections.rotate(order, 1);
    }

    servers.deleteTopics("headline");

    Figures product = Figures.median(runs.get(entrant));
    Figures textbook = Figures.median(runs.get("textbook"));
    assertThat(product.compactions())
        .as("neither wins by compacting less")
        .isCloseTo(textbook.compactions(), withinPercentage(15));
    report.put("vs_textbook", ratio(product.eventsPerSecond(), textbook.eventsPerSecond()));
    report.put(
        "vs_pass_through",
        ratio(
            product.eventsPerSecond(), Figures.median(runs.get("pass_through")).eventsPerSecond()));
    report
        .putObject("headline")
        .put("sessions", SESSIONS)
        .put("events", events)
        .putPOJO("runs", runs);
  }

  /** Each topology has two turns, since it undoes some of what was compiled for the one before. */
  static void warmUp(
      Servers servers, String input, long events, Collection<Function<Trial, Contender>> contenders)
      throws IOException, InterruptedException {
    for (int turn = 0; turn < 2; turn++) {
      for (Function<Trial, Contender> contender : contenders) {
        runAWhile(servers, input, contender, events);
      }
    }
  }

  /** Runs a topology over an input three times, or for half a minute if that is less. */
  private static void runAWhile(
      Servers servers, String input, Function<Trial, Contender> contender, long events)
      throws IOException, InterruptedException {
    Instant end = Instant.now().plusSeconds(30);
    for (int runs = 0; runs < 3 && Instant.now().isBefore(end); runs++) {
      try (Trial trial = new Trial(servers, input);
          Contender running = contender.apply(trial)) {
        Figures.endsBy(end, trial, running, events);
      }
    }
  }

  /** Puts interleaved sessions on a new topic, and gives the number of events. */
  static long load(Servers servers, Fleet fleet, String topic, int sessions, int messagesEach)
      throws IOException {
    try (Trial trial = new Trial(servers, topic);
        Producer<byte[], byte[]> producer = trial.producer()) {
      fleet.play(producer, topic, 0, sessions, messagesEach);
    }
    return (long) sessions * messagesEach;
  }

  static double ratio(Number of, Number to) {
    return Math.round(of.doubleValue() * 1_000 / to.doubleValue()) / 1_000.0;
  }
}
