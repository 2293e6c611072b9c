package dev.precis.cli;

import static dev.precis.testing.Messages.chat;
import static dev.precis.testing.Messages.user;
import static org.assertj.core.api.Assertions.assertThat;

import dev.precis.archive.Archive;
import dev.precis.archive.ArchiveLocation;
import dev.precis.archive.ArchivedSession;
import dev.precis.archive.Layout;
import dev.precis.archive.ObjectStore;
import dev.precis.message.Message;
import dev.precis.session.Checkpoint;
import dev.precis.session.Context;
import dev.precis.session.Entry;
import dev.precis.session.Envelope;
import dev.precis.session.Event;
import dev.precis.session.Rules;
import dev.precis.testing.Archiving;
import dev.precis.testing.NexusFiles;
import dev.precis.testing.Policies;
import dev.precis.testing.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An old cluster that is gone, its archive, and a new cluster that writes to the same archive. */
class RestoreCommandTest {
  private static final String THRESHOLD = "compaction.message_threshold=10";
  private static final Rules RULES = Rules.of(Policies.with("message_threshold", 10));

  @TempDir static Path folder;
  @TempDir Path other;
  private static Path archive;
  private static Context beforeTheBreak;
  private static Stack stack;

  @BeforeAll
  static void loseTheCluster() {
    archive = folder.resolve("old/archive");
    try (Stack old = Stack.start(folder.resolve("old"), Stack.BRIEF, THRESHOLD)) {
      List<String> ids = List.of("Ticket/1", "forgotten");
      for (int turn = 0; turn < 14; turn += 7) {
        for (String id : ids) {
          old.send(id, chat(turn, 7));
        }
        old.awaitArchived(ids);
      }
      beforeTheBreak = old.context("Ticket/1");
    }
    stack = Stack.start(folder.resolve("new"), Stack.BRIEF, THRESHOLD, "archive.url=" + archive);
  }

  @AfterAll
  static void close() {
    stack.close();
  }

  @Test
  void aSessionGoesOnInANewClusterAndAuditAndReplayPassAcrossTheBreak() throws IOException {
    assertThat(restore("Ticket/1").out()).startsWith("restored    Ticket/1: ");
    assertThat(stack.context("Ticket/1")).isEqualTo(beforeTheBreak);
    assertThat(stack.compactions("Ticket/1"))
        .extracting(one -> one.checkpoint().id())
        .containsExactly(beforeTheBreak.checkpointId());

    goOn("Ticket/1", 14);
    assertThat(restore("Ticket/1").out()).startsWith("present ");

    assertThat(history("Ticket/1")).isEqualTo(chat(0, 21));
    assertThat(stack.header("Ticket/1").head().number())
        .isGreaterThan(Checkpoint.numberIn(beforeTheBreak.checkpointId()));
    assertAuditPasses("Ticket/1");
    assertThat(Invocation.of(stack.command("audit", "Ticket/1")).out())
        .contains(
            "Not checked (restored):", "messages came with a restore or a fork, and never were on");
    assertThat(Invocation.of(stack.command("replay", "--session", "Ticket/1")).out())
        .containsPattern("reproduced ([1-9]) of \\1 ");
  }

  @Test
  void withoutARestoreTheOldFilesAllSurviveAndCanStillBeForked() throws IOException {
    Map<Path, String> old = filesIn(archive.resolve("forgotten"));
    String sibling = Layout.siblingOf("forgotten", archived("forgotten").owner().incarnation());

    goOn("forgotten", 100);

    assertThat(filesIn(archive.resolve(sibling)))
        .isEqualTo(old)
        .containsKey(Path.of("current.jsonl"));
    assertThat(Invocation.of(stack.command("restore", sibling)).out())
        .contains("holds another session with this id");
    restore(sibling, "--as", "remembered");
    assertThat(history("remembered")).isEqualTo(chat(0, 14));
  }

  @Test
  void anotherArchivesFilesAreCopiedAndACycleInFlightIsFinished() throws IOException {
    elsewhere("in-flight").say(chat(0, 7)).hold().say(chat(7, 4));
    elsewhere("first-in-flight").hold().say(chat(0, 6));
    Archiving lagging = elsewhere("lagging").say(chat(0, 7));
    byte[] stale = Files.readAllBytes(other.resolve("lagging/current.jsonl"));
    lagging.say(chat(7, 3));
    Files.write(other.resolve("lagging/current.jsonl"), stale);

    assertThat(restore("--archive", other.toString()).out().lines()).hasSize(3);

    Map<String, Integer> turns = Map.of("in-flight", 9, "first-in-flight", 6, "lagging", 9);
    for (Map.Entry<String, Integer> session : turns.entrySet()) {
      goOn(session.getKey(), session.getValue());
      assertThat(history(session.getKey())).isEqualTo(chat(0, session.getValue() + 7));
      assertAuditPasses(session.getKey());
    }
    assertThat(restore("--archive", other.toString()).out().lines())
        .allMatch(line -> line.startsWith("present"));
    assertAuditPasses("lagging");
  }

  @Test
  void aForkBeginsAtItsCheckpointWithAnArchiveOfItsOwn() throws IOException {
    Checkpoint second = elsewhere("trunk").say(chat(0, 20)).session.checkpoint(2);
    String[] fork = {"trunk", "--archive", other.toString(), "--at", second.id(), "--as", "branch"};

    restore(fork);
    assertThat(stack.header("branch").lastSeq()).isEqualTo(second.range().throughSeq());
    goOn("branch", 9);

    assertThat(restore(fork).out()).startsWith("present");
    assertThat(history("branch")).isEqualTo(chat(0, 16));
    assertThat(archived("branch").owner().incarnation()).isNotEqualTo("one");
    assertAuditPasses("branch");
  }

  @Test
  void aNexusFolderIsImportedAndItsNumberingGoesOn() throws IOException {
    new NexusFiles(other.resolve("from-nexus/plugins/nexus.memory.compaction"))
        .turn(1)
        .turn(2)
        .trigger()
        .finish("First.", 4)
        .turn(3)
        .trigger()
        .finish("Second.", 4);

    restore("--archive", other.resolve("from-nexus").toString());
    assertThat(stack.context("from-nexus").messages().get(0).plain()).endsWith("Second.");
    goOn("from-nexus", 0);

    assertThat(stack.compactions("from-nexus").get(1).checkpoint().number()).isEqualTo(3);
    assertThat(history("from-nexus")).hasSize(12 + 14);
    assertAuditPasses("from-nexus");
  }

  @Test
  void messagesJustUnderTheRecordLimitComeThrough() {
    List<Message> large =
        IntStream.range(0, 5).mapToObj(i -> user(i + "\"".repeat(((1 << 20) - 40) / 2))).toList();
    elsewhere("large").say(large).flush();

    restore("large", "--archive", other.toString());

    assertThat(stack.context("large").messages().equals(large)).isTrue();
  }

  @Test
  void aDamagedChainIsNotRestoredAndDoesNotStopTheOthers() throws IOException {
    String stem = elsewhere("damaged").say(chat(0, 20)).session.checkpoint(1).stem();
    elsewhere("sound").say(chat(0, 2)).flush();
    Path snapshot = other.resolve("damaged/" + Layout.snapshot(stem));
    Files.writeString(snapshot, Files.readString(snapshot).replaceFirst("user", "User"));

    Invocation restore = Invocation.of(stack.command("restore", "--archive", other.toString()));

    assertThat(restore.out())
        .contains(
            "refused     damaged: damaged/" + Layout.snapshot(stem) + ": was changed",
            "restored    sound");
    assertThat(restore.exit()).isEqualTo(1);
    assertThat(archive.resolve("damaged")).doesNotExist();
  }

  @Test
  void aDeletedSessionDoesNotComeBackUnderItsOwnId() {
    elsewhere("erased").say(chat(0, 7));
    restore("--archive", other.toString());
    stack.send("erased", new Envelope(new Event.Delete()));

    Stack.eventually(
        () ->
            assertThat(Invocation.of(stack.command("restore", "--archive", other.toString())).out())
                .contains("it was deleted"));
    assertThat(archive.resolve("erased")).doesNotExist();
  }

  @Test
  void nothingIsRestoredWhileADeletionWaitsForTheSink() {
    elsewhere("doomed").say(chat(0, 2)).flush();
    try (Stack sinkless =
        Stack.start(
            folder.resolve("sinkless"),
            Stack.BRIEF,
            "archive.sink=external",
            "archive.url=" + other)) {
      assertThat(Invocation.of(sinkless.command("restore")).out()).startsWith("restored");
      sinkless.send("doomed", new Envelope(new Event.Delete())).awaitApplied();
      Stack.eventually(
          () ->
              assertThat(sinkless.read(sinkless.topics().archive(), bytes -> bytes)).isNotEmpty());

      Invocation again = Invocation.of(sinkless.command("restore", "--wait", "1"));

      assertThat(again.err()).contains("nothing was restored", "start the sink");
      assertThat(again.out()).isEmpty();
      assertThat(again.exit()).isEqualTo(1);
    }
  }

  @Test
  void aSessionWhoseDeletionWaitsForAStoppedServiceIsRefusedAlone() {
    elsewhere("doomed").say(chat(0, 2)).flush();
    elsewhere("spared").say(chat(0, 2)).flush();
    try (Stack stopped =
        Stack.start(
            folder.resolve("stopped"),
            Stack.BRIEF,
            "archive.sink=external",
            "archive.url=" + other)) {
      stopped.stop();
      stopped.send("doomed", new Envelope(new Event.Delete()));
      Stack.eventually(
          () -> assertThat(stopped.read(stopped.topics().events(), bytes -> bytes)).hasSize(1));

      Invocation restore = Invocation.of(stopped.command("restore", "--wait", "1"));

      assertThat(restore.out().lines())
          .satisfiesExactly(
              line -> assertThat(line).contains("refused", "doomed", "start the service first"),
              line -> assertThat(line).contains("unconfirmed", "spared"));
    }
  }

  @Test
  void anUnreadableFolderIsRefusedAloneAndAForeignOneIsPassedOver() throws IOException {
    elsewhere("readable").say(chat(0, 2)).flush();
    Files.createDirectories(other.resolve("unreadable/.session.json"));
    Files.createDirectories(other.resolve("lost+found"));

    Invocation restore = Invocation.of(stack.command("restore", "--archive", other.toString()));

    assertThat(restore.out().lines())
        .satisfiesExactly(
            line -> assertThat(line).startsWith("refused     unreadable: "),
            line -> assertThat(line).startsWith("restored    readable: "));
    assertThat(restore.exit()).isEqualTo(1);
  }

  @Test
  void withNoServiceRunningTheRestoreIsSaidToBeUnconfirmed() {
    elsewhere("early").say(chat(0, 7));
    try (Stack idle = Stack.stopped(folder.resolve("idle"))) {
      Invocation restore =
          Invocation.of(idle.command("restore", "--archive", other.toString(), "--wait", "0"));

      assertThat(restore.out()).as(restore.err()).startsWith("unconfirmed early");
      assertThat(restore.exit()).isEqualTo(1);
    }
  }

  private Archiving elsewhere(String id) {
    return new Archiving(ObjectStore.at(ArchiveLocation.of(other.toString())), id, RULES);
  }

  private static Invocation restore(String... arguments) {
    Invocation restore =
        Invocation.of(
            stack.command(
                Stream.concat(Stream.of("restore"), Stream.of(arguments)).toArray(String[]::new)));
    assertThat(restore.exit()).as(restore.out() + restore.err()).isZero();
    return restore;
  }

  private static void goOn(String id, int fromTurn) {
    stack.send(id, chat(fromTurn, 7)).awaitArchived(List.of(id));
  }

  private static ArchivedSession archived(String id) throws IOException {
    return ArchivedSession.find(new Archive(ObjectStore.at(stack.archive())), id).orElseThrow();
  }

  private static List<Message> history(String id) throws IOException {
    return archived(id).history(1).map(Entry::message).toList();
  }

  private static void assertAuditPasses(String id) {
    Invocation audit = Invocation.of(stack.command("audit", id, "--json"));
    assertThat(audit.exit()).as(audit.out() + audit.err()).isZero();
    assertThat(audit.out()).doesNotContain("\"stray\"", "\"in_flight\"", "\"expired\"");
  }

  /** Each file's text, by its path. */
  private static Map<Path, String> filesIn(Path session) throws IOException {
    Map<Path, String> contents = new HashMap<>();
    try (Stream<Path> files = Files.walk(session)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        contents.put(session.relativize(file), Files.readString(file));
      }
    }
    return contents;
  }
}
