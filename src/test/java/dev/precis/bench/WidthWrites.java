package dev.precis.bench;

import static dev.precis.testing.Stack.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.precis.client.Precis;
import dev.precis.client.Session;
import dev.precis.message.Format;
import dev.precis.message.Message;
import dev.precis.session.Envelope;
import dev.precis.session.Event;
import dev.precis.session.Header;
import dev.precis.testing.Http;
import dev.precis.testing.Registry;
import dev.precis.testing.Stack;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** The rows for the ways in. Each ends when all is committed and every compaction has landed. */
record WidthWrites(WidthRun run) {
  private static final int MESSAGES_PER_APPEND = 10;
  private static final int MESSAGES_PER_ROUND = 40;

  void events() throws Exception {
    try (Stack stack = run.start("json")) {
      events("JSON", stack, '{');
    }
    try (Stack stack = run.start("avro", "schema_registry.url=" + Registry.shared().url())) {
      events("Avro", stack, '\0');
    }
  }

  void overHttp() throws Exception {
    try (Stack stack = run.start("http")) {
      Http api = new Http(stack.instance().url());
      agents(
          "HTTP append",
          stack,
          run.scripts("http", Format.OPENAI),
          (id, script) -> batches(script).forEach(batch -> api.append(id, batch)));
      Precis client = Precis.at(api.root().toString());
      agents(
          "Java client, append and context",
          stack,
          run.scripts("client", Format.OPENAI),
          (id, script) -> {
            Session session = client.session(id);
            List<JsonNode> trees = script.stream().map(each -> each.json().tree()).toList();
            batches(trees).forEach(session::append);
            assertThat(session.context().messages()).last().isEqualTo(trees.get(trees.size() - 1));
          });
    }
  }

  /**
   * A service that has taken the sessions slowly, and is not timed. A backlog is folded in a few
   * large compactions, and would leave far fewer files and checkpoints than live agents do.
   */
  Stack atAnAgentsPace() {
    Stack stack = run.start("paced", "archive.flush_interval=1s");
    Map<String, List<Message>> scripts = run.scripts();
    for (int from = 0; from < run.messages; from += MESSAGES_PER_ROUND) {
      int to = Math.min(from + MESSAGES_PER_ROUND, run.messages);
      for (Map.Entry<String, List<Message>> script : scripts.entrySet()) {
        stack.send(script.getKey(), script.getValue().subList(from, to));
      }
      awaitJobs(stack, scripts.keySet());
    }
    for (String id : scripts.keySet()) {
      eventually(() -> assertThat(stack.header(id).unflushed()).isFalse());
    }
    check(stack, scripts.keySet());
    return stack;
  }

  private void events(String encoding, Stack stack, char firstByte) throws Exception {
    for (Format format : WidthRun.FORMATS) {
      List<Long> nanos = new ArrayList<>();
      while (nanos.size() < WidthRun.REPEATS) {
        Map<String, List<Message>> scripts = run.scripts(format.label() + nanos.size(), format);
        List<Map.Entry<byte[], byte[]>> records = interleaved(scripts, stack);
        assertThat(records.get(0).getValue()).startsWith((byte) firstByte);
        nanos.add(
            WidthRun.nanosOf(
                () -> {
                  records.forEach(record -> stack.send(null, record.getKey(), record.getValue()));
                  awaitJobs(stack, scripts.keySet());
                }));
        check(stack, scripts.keySet());
      }
      run.record(encoding + " events, " + format.label(), nanos);
    }
  }

  private List<Map.Entry<byte[], byte[]>> interleaved(
      Map<String, List<Message>> scripts, Stack stack) {
    List<Map.Entry<byte[], byte[]>> records = new ArrayList<>();
    for (int index = 0; index < run.messages; index++) {
      for (Map.Entry<String, List<Message>> script : scripts.entrySet()) {
        Envelope event = new Envelope("e" + index, new Event.Append(script.getValue().get(index)));
        records.add(Map.entry(script.getKey().getBytes(UTF_8), stack.wire().writeEvent(event)));
      }
    }
    return records;
  }

  /** Each session on a thread of its own. */
  private void agents(
      String row,
      Stack stack,
      Map<String, List<Message>> scripts,
      BiConsumer<String, List<Message>> agent)
      throws Exception {
    run.time(
        row,
        () -> {
          List<CompletableFuture<Void>> agents = new ArrayList<>();
          scripts.forEach(
              (id, script) ->
                  agents.add(
                      CompletableFuture.runAsync(
                          () -> agent.accept(id, script), work -> new Thread(work).start())));
          agents.forEach(CompletableFuture::join);
          for (String id : scripts.keySet()) {
            eventually(() -> assertThat(stack.header(id).lastSeq()).isEqualTo(run.messages));
          }
          awaitJobs(stack, scripts.keySet());
        });
    check(stack, scripts.keySet());
  }

  private static void awaitJobs(Stack stack, Collection<String> ids) {
    stack.awaitApplied();
    eventually(() -> assertThat(ids).allMatch(id -> stack.header(id).jobId() == null));
  }

  private void check(Stack stack, Collection<String> ids) {
    for (String id : ids) {
      Header header = stack.header(id);
      assertThat(header.lastSeq()).as("messages of " + id).isEqualTo(run.messages);
      assertThat(header.head().number()).as("compactions of " + id).isPositive();
    }
  }

  private static <T> List<List<T>> batches(List<T> all) {
    return IntStream.range(0, all.size() / MESSAGES_PER_APPEND)
        .mapToObj(i -> all.subList(i * MESSAGES_PER_APPEND, (i + 1) * MESSAGES_PER_APPEND))
        .toList();
  }
}
