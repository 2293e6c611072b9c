package dev.precis.bench;

import static dev.precis.testing.Http.session;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.precis.message.Format;
import dev.precis.message.Json;
import dev.precis.message.Message;
import dev.precis.message.Role;
import dev.precis.testing.Corpus;
import dev.precis.testing.Stack;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/**
 * What 64 agents wait for over HTTP, with corpus messages and default settings. The agents, the
 * service, its sink and the broker share one process, and summaries take no time.
 */
public final class HttpLatency {
  private static final int AGENTS = 64;
  private static final int LONG_SESSION = 10_000;
  private static final Duration EACH_LOAD = Duration.ofSeconds(Long.getLong("bench.seconds", 15));
  private static final List<String> QUERIES =
      List.of(
          "ValueError",
          "django/db/models/query.py",
          "why did the migration test fail",
          "get_queryset",
          "traceback in the serializer after the patch was applied",
          "电影");

  private final Stack stack;
  private final List<Message> messages;

  /** In milliseconds. */
  public record Spread(int calls, double p50, double p99, double most) {
    static Spread of(List<Long> nanos) {
      List<Double> sorted =
          nanos.stream().sorted().map(each -> Math.round(each / 1e5) / 10.0).toList();
      int count = sorted.size();
      return new Spread(
          count, sorted.get(count / 2), sorted.get(count * 99 / 100), sorted.get(count - 1));
    }
  }

  /**
   * The figures.
   *
   * @param appendThenRead with each agent's model taking half a second on average
   * @param appendThenReadFlatOut with no pause at all
   * @param plainRead of 50 messages, five times a second by each agent
   * @param coldRecall the process's very first, in a session of 10,000 messages
   * @param firstRecall in each of five more such sessions that have not been searched before
   */
  public record Latencies(
      Spread appendThenRead,
      Spread appendThenReadFlatOut,
      Spread plainRead,
      Spread coldRecall,
      Spread firstRecall,
      Spread laterRecall) {}

  private interface Step {
    void take(int agent) throws IOException;
  }

  private HttpLatency(Stack stack, List<Message> messages) {
    this.stack = stack;
    this.messages = messages;
  }

  public static void main(String[] args) throws Exception {
    System.out.println(
        Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(measure(args)));
    // The tests' shared broker stops with the JVM, and would keep it alive.
    System.exit(0);
  }

  /** Runs for about two minutes, with any settings, each {@code key=value}, over the defaults. */
  public static Latencies measure(String... settings) throws Exception {
    System.setProperty("http.maxConnections", Integer.toString(AGENTS));
    List<Message> messages =
        Corpus.sessions().stream()
            .filter(each -> each.format() == Format.OPENAI)
            .flatMap(each -> each.messages().stream())
            .filter(each -> each.role() != Role.SYSTEM)
            .toList();
    Path folder = Files.createTempDirectory("precis-http-latency");
    String[] all =
        Stream.concat(Stream.of("archive.flush_interval=30s"), Stream.of(settings))
            .toArray(String[]::new);
    try (Stack stack = Stack.start(folder, Stack.BRIEF, all)) {
      return new HttpLatency(stack, messages).run();
    } finally {
      Utils.delete(folder.toFile());
    }
  }

  private Latencies run() throws Exception {
    AtomicIntegerArray steps = new AtomicIntegerArray(AGENTS);
    Step appendThenRead =
        agent -> {
          int from = (agent * 200 + 2 * steps.getAndIncrement(agent)) % (messages.size() - 2);
          String path = session("agent-" + agent);
          String position =
              Json.parse(
                      call(
                          path + "/messages?format=openai",
                          messages.subList(from, from + 2).toString()))
                  .path("position")
                  .asText();
          call(path + "/context?after=" + position, "");
        };
    // The first run of each load is for the compiler.
    load(0, appendThenRead);
    load(0, appendThenRead);
    Spread flatOut = load(0, appendThenRead);
    Spread paced = load(500, appendThenRead);

    for (int agent = 0; agent < AGENTS; agent++) {
      stack.send("reader-" + agent, messages.subList(agent * 200, agent * 200 + 50));
    }
    stack.awaitApplied();
    assertThat(Json.parse(call(session("reader-0") + "/context", "")).path("messages")).hasSize(50);
    Step read = agent -> call(session("reader-" + agent) + "/context", "");
    load(20, read);
    Spread plain = load(200, read);

    List<Long> first = new ArrayList<>();
    List<Long> later = new ArrayList<>();
    recall(first, later);
    return new Latencies(
        paced,
        flatOut,
        plain,
        Spread.of(first.subList(0, 1)),
        Spread.of(first.subList(1, first.size())),
        Spread.of(later));
  }

  private void recall(List<Long> first, List<Long> later) throws IOException {
    List<String> ids = IntStream.range(0, 6).mapToObj(i -> "long-" + i).toList();
    for (int from = 0; from < LONG_SESSION; from += 50) {
      for (String id : ids) {
        stack.send(id, messages.subList(from, from + 50));
      }
      stack.awaitApplied();
    }
    stack.awaitArchived(ids);
    for (String id : ids) {
      for (int i = 0; i < 4 * QUERIES.size(); i++) {
        String query = URLEncoder.encode(QUERIES.get(i % QUERIES.size()), UTF_8);
        long start = System.nanoTime();
        call(session(id) + "/recall?q=" + query, "");
        (i == 0 ? first : later).add(System.nanoTime() - start);
      }
    }
  }

  /** Each agent pauses at random, for this long on average, and takes a step. */
  private static Spread load(int pauseMillis, Step step) throws Exception {
    long end = System.nanoTime() + EACH_LOAD.toNanos();
    List<Callable<List<Long>>> agents = new ArrayList<>();
    IntStream.range(0, AGENTS)
        .forEach(
            agent ->
                agents.add(
                    () -> {
                      Random random = new Random(agent * 7_919L);
                      List<Long> times = new ArrayList<>();
                      while (System.nanoTime() < end) {
                        Thread.sleep(random.nextInt(2 * pauseMillis + 1));
                        long start = System.nanoTime();
                        step.take(agent);
                        times.add(System.nanoTime() - start);
                      }
                      return times;
                    }));
    ExecutorService threads = Executors.newFixedThreadPool(AGENTS);
    try {
      List<Long> all = new ArrayList<>();
      for (Future<List<Long>> times : threads.invokeAll(agents)) {
        all.addAll(times.get());
      }
      return Spread.of(all);
    } finally {
      threads.shutdownNow();
    }
  }

  /** The JDK's older client, which takes less of the shared cores. An error status throws. */
  private byte[] call(String path, String body) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection) URI.create(stack.instance().url() + path).toURL().openConnection();
    if (!body.isEmpty()) {
      connection.setDoOutput(true);
      try (OutputStream out = connection.getOutputStream()) {
        out.write(body.getBytes(UTF_8));
      }
    }
    try (InputStream in = connection.getInputStream()) {
      return in.readAllBytes();
    }
  }
}
