package dev.precis.bench;

import static dev.precis.testing.Http.session;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.precis.cli.Main;
import dev.precis.client.Precis;
import dev.precis.message.Message;
import dev.precis.message.Texts;
import dev.precis.testing.Http;
import dev.precis.testing.Stack;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The rows that read each session back, one call at a time. */
record WidthReads(WidthRun run, Stack stack) {
  private static final int QUERY_CHARS = 40;

  void overHttp() throws Exception {
    Http api = new Http(stack.instance().url());
    checkContexts(run.median("HTTP context", () -> each(id -> context(api, id))));
    checkHistories(run.median("HTTP history", () -> each(id -> history(api, id))));
    Precis client = Precis.at(api.root().toString());
    checkHistories(
        run.median(
            "Java client, history", () -> each(id -> client.session(id).history().toList())));

    Map<String, String> queries = new HashMap<>();
    run.scripts().forEach((id, script) -> queries.put(id, queryFor(script)));
    List<JsonNode> first = new ArrayList<>();
    run.time(
        "HTTP recall, first", () -> first.addAll(each(id -> recall(api, id, queries.get(id)))));
    assertThat(first).noneMatch(JsonNode::isEmpty);
    assertThat(run.median("HTTP recall, again", () -> each(id -> recall(api, id, queries.get(id)))))
        .isEqualTo(first);
  }

  /**
   * From the launch of {@code run} in a new JVM, on the stopped service's state, to its answers.
   */
  void startUp() throws Exception {
    Http api = new Http(stack.instance().url());
    stack.stop();
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:+UseParallelGC", "-cp", System.getProperty("java.class.path")));
    command.add(Main.class.getName());
    command.addAll(List.of(stack.command("run")));
    for (String setting :
        List.of(
            "http.port=" + api.root().getPort(),
            "archive.sink=hosted",
            "models.quick.provider=extractive")) {
      command.addAll(List.of("--set", setting));
    }
    Process service =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(run.folder.resolve("run.log").toFile())
            .start();
    try {
      List<JsonNode> contexts = new ArrayList<>();
      run.time(
          "start-up",
          () -> {
            await()
                .pollInterval(Duration.ofMillis(50))
                .atMost(Stack.PATIENCE)
                .failFast("the service ended", () -> !service.isAlive())
                .ignoreException(UncheckedIOException.class)
                .until(() -> api.get("/health/ready").status() == 200);
            contexts.addAll(each(id -> context(api, id)));
          });
      checkContexts(contexts);
    } finally {
      service.destroy();
      service.waitFor();
    }
  }

  private <T> List<T> each(Function<String, T> call) {
    return run.scripts().keySet().stream().map(call).toList();
  }

  private static JsonNode context(Http api, String id) {
    return api.get(session(id) + "/context").ok();
  }

  private static JsonNode recall(Http api, String id, String query) {
    return api.get(session(id) + "/recall?q=" + query).ok().path("matches");
  }

  private static List<JsonNode> history(Http api, String id) {
    List<JsonNode> messages = new ArrayList<>();
    for (String cursor = ""; cursor != null; ) {
      JsonNode page = api.get(session(id) + "/history?cursor=" + cursor).ok();
      page.path("messages").forEach(messages::add);
      cursor = page.path("next").textValue();
    }
    return messages;
  }

  private void checkContexts(List<JsonNode> contexts) {
    int index = 0;
    for (List<Message> script : run.scripts().values()) {
      JsonNode context = contexts.get(index++);
      assertThat(context.path("checkpoint_id").isTextual()).isTrue();
      assertThat(context.path("messages"))
          .last()
          .isEqualTo(script.get(run.messages - 1).json().tree());
    }
  }

  private void checkHistories(List<List<JsonNode>> histories) {
    int index = 0;
    for (List<Message> script : run.scripts().values()) {
      assertThat(histories.get(index++))
          .isEqualTo(script.stream().map(message -> message.json().tree()).toList());
    }
  }

  /** The first words of an early message, which has been folded since. */
  private static String queryFor(List<Message> script) {
    String text =
        script.stream()
            .skip(2)
            .map(Message::plain)
            .filter(each -> each.length() >= QUERY_CHARS)
            .findFirst()
            .orElseThrow();
    return URLEncoder.encode(Texts.head(text, QUERY_CHARS), UTF_8);
  }
}
