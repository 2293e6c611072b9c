package dev.precis.cli;

import static dev.precis.cli.ArchiveCommandsTest.assertFails;
import static dev.precis.testing.Messages.chat;
import static dev.precis.testing.Messages.system;
import static dev.precis.testing.Stack.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.precis.archive.ArchiveFiles;
import dev.precis.message.Message;
import dev.precis.session.Envelope;
import dev.precis.session.Event;
import dev.precis.session.Log;
import dev.precis.testing.Kafka;
import dev.precis.testing.Stack;
import dev.precis.topology.Cluster;
import dev.precis.topology.KafkaSettings;
import dev.precis.wire.ArchivePart;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that read the past, and delete, against a running service. */
class LiveCommandsTest {
  private static final CompletableFuture<Void> RELEASED = new CompletableFuture<>();
  private static final AtomicInteger HELD = new AtomicInteger();

  @TempDir static Path dir;
  private static Stack stack;

  @BeforeAll
  static void start() {
    stack =
        Stack.start(
            dir,
            fold -> {
              if ("hold".equals(fold.focus())) {
                HELD.incrementAndGet();
                RELEASED.join();
                HELD.decrementAndGet();
              }
              return Stack.BRIEF.summarize(fold);
            },
            "compaction.message_threshold=10",
            "profiles.private.persist=false");
  }

  @AfterAll
  static void stop() {
    RELEASED.complete(null);
    stack.close();
  }

  @Test
  void aSessionThatIsNotPersistedIsReadFromTheTopics() {
    stack.send("private", new Envelope(new Event.Configure("private")));
    stack.send("private", chat(1, 8)).awaitArchived(List.of("private"));

    assertLive("private", chat(1, 8));
    assertFails(run("history", "private", "--no-kafka"), "no session \"private\" in the archive");
    assertFails(run("history", "nobody"), "no session \"nobody\" on the topics or in the archive");
  }

  @Test
  void whatHasExpiredComesFromTheArchiveAndWhatIsNewerFromTheTopics() throws Exception {
    List<Message> said = new ArrayList<>(List.of(system("Be brief.")));
    said.addAll(chat(1, 8));
    stack.send("old", said).awaitArchived(List.of("old"));
    expireTheTopics();
    assertLive("old", said);

    stack.send("old", new Envelope(new Event.Configure("private"))).awaitArchived(List.of("old"));
    for (int turn = 9; turn < 18; turn += 3) {
      said.addAll(chat(turn, 3));
      stack.send("old", chat(turn, 3)).awaitArchived(List.of("old"));
      assertLive("old", said);
    }

    Utils.delete(dir.resolve("archive/old").toFile());
    assertFails(run("history", "old"), "seq 1 is not on the topics");
    assertFails(run("checkpoints", "old"), "checkpoint 1 is not on the topics");
  }

  @Test
  void aDeletedSessionStaysGoneThroughALateSummaryAndARedeliveredFile() throws Exception {
    stack.send("doomed", chat(1, 6)).awaitArchived(List.of("doomed"));
    String incarnation = stack.header("doomed").incarnation();
    Log log = stack.instance().service().sessions().read("doomed", Log::of).orElseThrow();
    stack.send("doomed", chat(7, 2));
    stack.send("doomed", new Envelope(new Event.Compact(true, "hold", null))).awaitApplied();
    eventually(() -> assertThat(HELD).hasValue(1));

    Invocation delete = run("delete", "doomed");
    assertThat(delete.out()).startsWith("Deleted session \"doomed\".\nThe archive has no file");
    assertThat(dir.resolve("archive/doomed")).doesNotExist();

    RELEASED.complete(null);
    eventually(() -> assertThat(HELD).hasValue(0));
    try (Producer<byte[], byte[]> producer =
        new KafkaProducer<>(KafkaSettings.producer(stack.settings().service()))) {
      for (ArchivePart part : ArchiveFiles.current("doomed", incarnation, log)) {
        byte[] key = "doomed".getBytes(UTF_8);
        producer
            .send(new ProducerRecord<>(stack.topics().archive(), key, stack.wire().write(part)))
            .get();
      }
    }
    assertFails(run("context", "doomed"), "session \"doomed\" was deleted");
    assertThat(stack.instance().service().sessions().read("doomed", Log::of)).isEmpty();

    // The next life's files follow the redelivered one on its partition.
    stack.send("doomed", chat(50, 1)).awaitArchived(List.of("doomed"));
    assertLive("doomed", chat(50, 1));
    try (var folders = Files.list(dir.resolve("archive"))) {
      assertThat(folders.map(Path::toString)).filteredOn(one -> one.contains("doomed")).hasSize(1);
    }
    assertThat(run("audit", "doomed").out())
        .isEqualTo("Passed: 1 session, 0 compactions and 2 messages, compared with the topics\n");
  }

  @Test
  void deleteSaysIfThereWasNoSuchSessionOrNoServiceAnswers() {
    assertFails(run("delete", "never"), "the service had no session \"never\"");
    try (Stack stopped = Stack.stopped(dir.resolve("stopped"))) {
      assertFails(
          Invocation.of(stopped.command("delete", "s", "--wait", "0")),
          "takes effect when one runs");
    }
  }

  private static void assertLive(String id, List<Message> said) {
    eventually(
        () -> {
          assertThat(json("history", id).path("messages")).containsExactlyElementsOf(trees(said));
          assertThat(json("context", id).path("messages"))
              .containsExactlyElementsOf(trees(stack.context(id).messages()));
          JsonNode chain = json("checkpoints", id).path("checkpoints");
          assertThat(chain).hasSize(stack.header(id).head().number());
          for (JsonNode checkpoint : chain) {
            assertThat(json("context", id, "--at", checkpoint.path("id").asText()).path("messages"))
                .hasSize(checkpoint.at("/counts/messages_after").asInt());
          }
        });
  }

  private static void expireTheTopics() throws Exception {
    try (Admin admin = Kafka.admin()) {
      Map<TopicPartition, RecordsToDelete> all = new HashMap<>();
      for (String topic : List.of(stack.topics().messages(), stack.topics().compacted())) {
        Cluster.partitionsOf(admin, topic)
            .forEach(partition -> all.put(partition, RecordsToDelete.beforeOffset(-1)));
      }
      admin.deleteRecords(all).all().get();
    }
  }

  private static List<JsonNode> trees(List<Message> messages) {
    return messages.stream().map(message -> message.json().tree()).toList();
  }

  private static JsonNode json(String... args) {
    List<String> all = new ArrayList<>(List.of(args));
    all.add("--json");
    Invocation run = run(all.toArray(String[]::new));
    assertThat(run.exit()).as(run.err()).isZero();
    return run.lines().get(0);
  }

  private static Invocation run(String... args) {
    return Invocation.of(stack.command(args));
  }
}
