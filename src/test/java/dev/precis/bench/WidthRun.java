package dev.precis.bench;

import dev.precis.message.Format;
import dev.precis.message.Message;
import dev.precis.testing.Stack;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** One size of the width table: its sessions, the services that take them, and its times. */
final class WidthRun {
  static final List<Format> FORMATS = List.of(Format.OPENAI, Format.ANTHROPIC);
  static final int REPEATS = 3;

  final Map<String, String> kafka;
  final Path folder;
  final int sessions;
  final int messages;
  private final Fleet fleet;
  private final Map<String, Double> millis = new LinkedHashMap<>();

  interface Work {
    void run() throws Exception;
  }

  WidthRun(Servers servers, Fleet fleet, String name, int sessions, int messages) {
    this.kafka = Map.of("bootstrap.servers", servers.broker);
    this.folder = servers.folder.resolve("width-" + name);
    this.fleet = fleet;
    this.sessions = sessions;
    this.messages = messages;
  }

  /** Each session's messages, by an id that begins so. */
  Map<String, List<Message>> scripts(String prefix, Format format) {
    Map<String, List<Message>> byId = new LinkedHashMap<>();
    fleet
        .scripts(format, sessions, messages)
        .forEach(script -> byId.put(prefix + "-" + byId.size(), script));
    return byId;
  }

  /** The sessions that are compacted, archived and read back. */
  Map<String, List<Message>> scripts() {
    return scripts("session", Format.OPENAI);
  }

  long allMessages() {
    return (long) sessions * messages;
  }

  long bytes(Format format) {
    return scripts("any", format).values().stream()
        .flatMap(List::stream)
        .mapToLong(message -> message.json().size())
        .sum();
  }

  /** A service whose summaries take no time, and whose sink is off unless the settings say so. */
  Stack start(String name, String... settings) {
    Stream<String> own =
        Stream.of(
            "kafka.bootstrap.servers=" + kafka.get("bootstrap.servers"),
            "archive.sink=external",
            "archive.flush_interval=30s");
    return Stack.start(
        folder.resolve(name),
        Stack.BRIEF,
        Stream.concat(own, Stream.of(settings)).toArray(String[]::new));
  }

  /** Times work that can be done only once. */
  void time(String row, Work work) throws Exception {
    record(row, List.of(nanosOf(work)));
  }

  /** Takes the median of three runs, and gives the last one's result. */
  <T> T median(String row, Callable<T> work) throws Exception {
    List<T> results = new ArrayList<>();
    List<Long> nanos = new ArrayList<>();
    while (nanos.size() < REPEATS) {
      results.clear();
      nanos.add(nanosOf(() -> results.add(work.call())));
    }
    record(row, nanos);
    return results.get(0);
  }

  static long nanosOf(Work work) throws Exception {
    // What the rows before left behind is not this one's to collect.
    System.gc();
    long start = System.nanoTime();
    work.run();
    return System.nanoTime() - start;
  }

  void record(String row, List<Long> nanos) {
    long median = nanos.stream().sorted().toList().get(nanos.size() / 2);
    millis.put(row, Math.round(median / 1e5) / 10.0);
    System.err.printf("%d sessions of %d, %s: %s ms%n", sessions, messages, row, millis.get(row));
  }

  Map<String, Double> millis() {
    return millis;
  }
}
