package dev.precis.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.precis.message.BadInputException;
import dev.precis.message.Json;
import dev.precis.message.Message;
import dev.precis.message.Role;
import dev.precis.session.Author;
import dev.precis.session.Checkpoint;
import dev.precis.session.Digest;
import dev.precis.session.Effect;
import dev.precis.session.Event;
import dev.precis.session.Input;
import dev.precis.session.LocalSession;
import dev.precis.session.Log;
import dev.precis.session.Origin;
import dev.precis.session.Policy;
import dev.precis.session.Result;
import dev.precis.session.Rules;
import dev.precis.session.Summary;
import dev.precis.testing.Messages;
import dev.precis.wire.ArchivePart;
import dev.precis.wire.Topics;
import dev.precis.wire.Wire;
import dev.precis.wire.WireSettings;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ArchiveFilesTest {
  private Checkpoint checkpoint;
  private Log current;

  @BeforeEach
  void compactASession() {
    LocalSession session = new LocalSession("s", "one", Rules.of(Policy.DEFAULT));
    for (int i = 0; i < 12; i++) {
      Event said =
          new Event.Say(i % 2 == 0 ? Role.USER : Role.ASSISTANT, "é🙂 ".repeat(9000), i == 0);
      session.apply(new Input.Arrived(said, new Origin(3, i, "e" + i)), 0);
    }
    session.apply(
        new Input.Arrived(new Event.Compact(true, null, null), new Origin(3, 12, null)), 0);
    Result written = new Result.Written(Summary.of("They talked.", List.of()), Author.NONE);
    String job = session.pendingJob().orElseThrow().plan().id();
    for (Effect effect : session.apply(new Input.Finished(job, 1, written), 1)) {
      if (effect instanceof Effect.ArchiveCurrent archived) {
        current = archived.log();
      }
    }
    checkpoint = session.checkpoints().get(0);
  }

  @Test
  void aCycleIsItsSummaryThenAMetaFileFromWhichTheChainCanBeChecked() {
    List<ArchivePart> parts = ArchiveFiles.cycle("s", "one", checkpoint);

    assertThat(parts)
        .extracting(ArchivePart::path)
        .containsExactly(Layout.summary(checkpoint.stem()), Layout.meta(checkpoint.stem()));
    assertThat(Digest.of(parts.get(0).content())).isEqualTo(checkpoint.digests().summary());
    assertThat(new String(parts.get(1).content(), UTF_8))
        .startsWith("{\n  \"version\": 1,\n  \"session_id\": \"s\",\n");
    Meta meta = Meta.read(parts.get(1).content());
    assertThat(meta.owner()).isEqualTo(new Owner("s", "one"));
    assertThat(meta.checkpoint(checkpoint.summary())).isEqualTo(checkpoint);
    assertThat(Checkpoint.chainOf(meta.json())).isEqualTo(checkpoint.chain());
  }

  @Test
  void aDamagedOrNewerMetaFileIsRefused() {
    for (String text : List.of("", "[]", "{\"version\":1", "{\"version\":2}", "{\"version\":1}")) {
      assertThatThrownBy(() -> Meta.read(text.getBytes(UTF_8)))
          .isInstanceOf(BadInputException.class);
    }
  }

  @Test
  void anyTextCrossesTheWireWholeInRecordsWellUnderAMegabyte() {
    try (Wire wire = Wire.open(WireSettings.JSON, Topics.DEFAULT)) {
      for (String unit : List.of("\u0001", "🙂", "会", "a🙂\"\\")) {
        Summary summary = new Summary("x" + unit.repeat(300_000));
        Checkpoint large =
            Meta.read(ArchiveFiles.cycle("s", "one", checkpoint).get(1).content())
                .checkpoint(summary);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        for (ArchivePart part : ArchiveFiles.cycle("\u0002".repeat(4096), "one", large)) {
          byte[] record = wire.write(part);
          assertThat(record.length).isLessThan(850_000);
          if (part.path().endsWith(".md")) {
            file.writeBytes(Wire.readArchivePart(record).content());
          }
        }
        assertThat(Digest.of(file.toByteArray())).isEqualTo(Digest.of(summary.content()));
      }
    }
  }

  @Test
  void aLogCrossesTheWireAsListsOfLinesAndAsTextWhereALineOutgrowsAPart() {
    LocalSession session = new LocalSession("s", "one", Rules.of(Policy.DEFAULT));
    String deep = "[".repeat(Json.MAX_DEPTH - 2) + "]".repeat(Json.MAX_DEPTH - 2);
    List<Message> messages = new ArrayList<>();
    for (int size : List.of(1, 9_000, 9_000, 40_000, 1)) {
      messages.add(Messages.user("\"é🙂\n{\"seq\":".repeat(size / 2 + 1)));
    }
    messages.add(Messages.openai("{'role':'user','content':'','x':" + deep + "}"));
    messages.forEach(
        message ->
            session.apply(new Input.Arrived(new Event.Append(message), new Origin(0, 0, null)), 0));
    Log log = Log.of(session.header(), session);

    ByteArrayOutputStream file = new ByteArrayOutputStream();
    List<Boolean> lists = new ArrayList<>();
    try (Wire wire = Wire.open(WireSettings.JSON, Topics.DEFAULT)) {
      for (ArchivePart part : ArchiveFiles.current("s", "one", log)) {
        byte[] record = wire.write(part);
        lists.add(new String(record, UTF_8).contains("\"content\":[{\"seq\":"));
        file.writeBytes(Wire.readArchivePart(record).content());
      }
    }

    assertThat(file.toByteArray()).isEqualTo(log.bytes());
    assertThat(lists).startsWith(true, true, false);
  }

  @Test
  void aLogIsReadBackLineByLineWithItsDigest() throws IOException {
    try (LogReader reader = readerOf(new String(current.bytes(), UTF_8))) {
      LogLine.Original first = (LogLine.Original) reader.next();
      assertThat(first.seq()).isEqualTo(1);
      assertThat(first.pinned()).isTrue();
      assertThat(first.origin()).isEqualTo(new Origin(3, 0, "e0"));
      assertThat(first.message().tree().path("content").asText()).isEqualTo("é🙂 ".repeat(9000));
      assertThat(((LogLine.SummaryOf) reader.next()).checkpointId()).isEqualTo(checkpoint.id());
      assertThat(reader.digest()).isEqualTo(current.digest());
    }
  }

  @Test
  void aLogThatAnEditorSavedHasTheSameLines() throws IOException {
    String clean = new String(current.bytes(), UTF_8);
    assertThat(linesOf("\uFEFF" + clean.replace("\n", "\r\n\r\n").strip()))
        .hasSize(checkpoint.counts().messagesAfter())
        .isEqualTo(linesOf(clean));
  }

  @Test
  void aCutOrForeignLineIsRefusedWithItsPlace() {
    String good = new String(Samples.log("hello").bytes(), UTF_8);
    for (String bad :
        List.of(
            good.substring(0, 90),
            "[]",
            "{}",
            good.strip() + "{}",
            good.replace("\"seq\":1", "\"seq\":\"x\""))) {
      assertThatThrownBy(() -> linesOf(good + bad))
          .isInstanceOf(BadInputException.class)
          .hasMessageStartingWith("s/current.jsonl:2: ");
    }
  }

  private static List<LogLine> linesOf(String text) throws IOException {
    List<LogLine> lines = new ArrayList<>();
    try (LogReader reader = readerOf(text)) {
      for (LogLine line; (line = reader.next()) != null; ) {
        lines.add(line);
      }
    }
    return lines;
  }

  private static LogReader readerOf(String text) {
    return new LogReader("s/current.jsonl", new ByteArrayInputStream(text.getBytes(UTF_8)));
  }
}
