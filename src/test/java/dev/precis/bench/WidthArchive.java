package dev.precis.bench;

import static dev.precis.testing.Stack.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.precis.archive.Archive;
import dev.precis.archive.ArchiveLocation;
import dev.precis.archive.ObjectStore;
import dev.precis.audit.Audit;
import dev.precis.cli.Main;
import dev.precis.cli.Terminal;
import dev.precis.connect.SinkProgress;
import dev.precis.embedded.ConnectWorker;
import dev.precis.limits.CappedPrecis;
import dev.precis.message.Conversation;
import dev.precis.message.Format;
import dev.precis.message.Json;
import dev.precis.testing.SeaweedFs;
import dev.precis.testing.Stack;
import dev.precis.topology.KafkaSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The rows for the sink, and for the commands, which run in this process unless a row says not. */
record WidthArchive(WidthRun run) {

  void compact() throws Exception {
    // The first launch unpacks the distribution.
    launched("--version");
    for (Format format : WidthRun.FORMATS) {
      List<String> lines = new ArrayList<>();
      run.scripts("file", format)
          .forEach(
              (id, script) ->
                  lines.add(
                      Json.of(Conversation.of(format, script).writeTo(Json.object().put("id", id)))
                          .toString()));
      Path file = Files.write(run.folder.resolve(format.label() + ".jsonl"), lines);
      String row = "compact, " + format.label();
      check(run.median(row, () -> command("compact", file.toString())));
      check(run.median(row + ", in a new JVM", () -> launched("compact", file.toString())));
    }
  }

  private void check(List<JsonNode> compacted) {
    assertThat(compacted).hasSize(run.sessions);
    for (JsonNode session : compacted) {
      assertThat(session.path("outcomes").findValuesAsText("kind"))
          .doesNotContain("failed")
          .filteredOn("compacted"::equals)
          .hasSizeGreaterThanOrEqualTo(run.messages / 60);
    }
  }

  /** The JSON that a command prints, run through the distribution's launcher. */
  private List<JsonNode> launched(String... arguments) throws IOException, InterruptedException {
    try (CappedPrecis precis = new CappedPrecis(run.folder, arguments)) {
      assertThat(precis.awaitExit()).as(precis::printed).isZero();
      return precis
          .printed()
          .lines()
          .filter(line -> line.startsWith("{"))
          .map(Json::parse)
          .toList();
    }
  }

  /** Drains the service's archive topic twice, the second time as its own sink. */
  void sinks(Stack stack) throws Exception {
    String name = KafkaSettings.sinkName(stack.settings().service());
    sink("sink to S3", stack, name + "-s3", SeaweedFs.shared().newArchive());
    sink("sink to a folder", stack, name, stack.archive());
  }

  void commands(Stack stack) throws Exception {
    String archive = stack.archive().url();
    for (boolean withTopics : List.of(false, true)) {
      String[] arguments =
          withTopics
              ? stack.command("audit", "--json")
              : new String[] {"audit", "--json", "--archive", archive};
      JsonNode report =
          run.median(withTopics ? "audit, against the topics" : "audit", () -> command(arguments))
              .get(0);
      assertThat(report.path("compared_with_topics").asBoolean()).isEqualTo(withTopics);
      assertThat(report.path("messages").asLong()).isEqualTo(run.allMessages());
    }

    JsonNode replayed =
        run.median("replay", () -> command(stack.command("replay", "--json"))).get(0);
    assertThat(replayed.path("events").asLong()).isEqualTo(run.allMessages());
    assertThat(replayed.path("reproduced").asLong()).isEqualTo(compactions(stack));

    try (Stack target = run.start("restored", "archive.sink=hosted")) {
      run.time("restore", () -> command(target.command("restore", "--json", "--archive", archive)));
      for (String id : run.scripts().keySet()) {
        eventually(() -> assertThat(target.context(id)).isEqualTo(stack.context(id)));
      }
      checkFiles(stack, target.archive());
    }
  }

  private void sink(String row, Stack stack, String name, ArchiveLocation location)
      throws Exception {
    String topic = stack.topics().archive();
    List<ConnectWorker> started = new ArrayList<>();
    try (SinkProgress progress = new SinkProgress(run.kafka, name, topic)) {
      run.time(
          row,
          () -> {
            started.add(
                ConnectWorker.start(run.kafka, name, topic, location, run.folder.resolve(name)));
            eventually(() -> assertThat(progress.isCaughtUp()).isTrue());
          });
    } finally {
      started.forEach(ConnectWorker::close);
    }
    checkFiles(stack, location);
  }

  private void checkFiles(Stack stack, ArchiveLocation location) throws Exception {
    try (ObjectStore store = ObjectStore.at(location)) {
      Audit.Report report =
          new Audit(new Archive(store), null, Audit.Patience.DEFAULT).run(Set.of()).orElseThrow();
      assertThat(report.faults()).isEmpty();
      assertThat(report.messages()).isEqualTo(run.allMessages());
      assertThat(report.cycles()).isEqualTo(compactions(stack));
    }
  }

  private long compactions(Stack stack) {
    return run.scripts().keySet().stream().mapToLong(id -> stack.header(id).head().number()).sum();
  }

  /** The lines of JSON that a command prints. It must succeed. */
  private static List<JsonNode> command(String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal = new Terminal(InputStream.nullInputStream(), out, err, Map.of(), false);
    assertThat(Main.run(terminal, arguments)).as("%s: %s%s", arguments[0], err, out).isZero();
    return out.toString(UTF_8).lines().map(Json::parse).toList();
  }
}
