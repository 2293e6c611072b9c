package dev.precis.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.precis.archive.Archive;
import dev.precis.archive.ArchiveLocation;
import dev.precis.archive.ArchivedSession;
import dev.precis.archive.ObjectStore;
import dev.precis.archive.Owner;
import dev.precis.message.Format;
import dev.precis.message.Message;
import dev.precis.message.Part;
import dev.precis.message.Role;
import dev.precis.session.Entry;
import dev.precis.session.Policy;
import dev.precis.session.Rules;
import dev.precis.testing.NexusFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NexusImportTest {
  @TempDir Path nexus;
  @TempDir Path archive;

  @Test
  void eachCycleBecomesACheckpointAndEachMessageIsInTheHistoryOnce() throws IOException {
    new NexusFiles(nexus)
        .turn(1)
        .turn(2)
        .trigger()
        .finish("First.", 4)
        .turn(3)
        .trigger()
        .turn(4)
        .finish("Second.", 6)
        .turn(5);

    ArchivedSession session = imported();

    assertThat(session.checkpoints())
        .extracting(one -> one.summary().text())
        .containsExactly("First.", "Second.");
    assertThat(session.checkpoints())
        .extracting(one -> one.counts().folded())
        .containsExactly(4, 6);
    assertThat(
            session
                .history(1)
                .filter(entry -> entry.role() == Role.USER)
                .map(entry -> entry.message().plain()))
        .containsExactly(
            "Question 1 é", "Question 2 é", "Question 3 é", "Question 4 é", "Question 5 é");
    assertThat(session.history(1)).hasSize(20);
    assertThat(session.live().entries()).hasSize(10);
    assertThat(session.live().context().in(Format.ANTHROPIC)).isNotNull();
  }

  @Test
  void callsAndResultsLoseTheirPrefixes() throws IOException {
    new NexusFiles(nexus)
        .add("tool_invoke", "[clock] null", "a")
        .add("tool_result", "[clock] Error: [stopped]\nat noon", "a");

    assertThat(imported().history(1).map(Entry::message))
        .containsExactly(
            Message.call("a", "clock", "{}"), Message.result("a", "[stopped]\nat noon", true));
  }

  @Test
  void partsCallsAndMetadataAreKept() throws IOException {
    Files.writeString(
        nexus.resolve("current.jsonl"),
        """
        {"Role":"user","Content":"See","Parts":[{"Type":"image","Text":"","MimeType":"image/png","Data":"AAEC","URI":"","FileID":""}]}
        {"Role":"assistant","Content":"","ToolCalls":[{"ID":"a","Name":"zoom","Arguments":"{}"}],"Metadata":{"k":1}}
        """);

    List<Message> messages = imported().history(1).map(Entry::message).toList();

    assertThat(messages.get(0).json().tree().at("/content/1/image_url/url").asText())
        .isEqualTo("data:image/png;base64,AAEC");
    assertThat(messages.get(1).calls()).containsExactly(new Part.ToolCall("a", "zoom", "{}"));
    assertThat(messages.get(1).json().tree().at("/metadata/k").asInt()).isEqualTo(1);
  }

  @Test
  void repeatedMessagesAreNotMistakenForKeptOnes() throws IOException {
    NexusFiles files = new NexusFiles(nexus);
    IntStream.range(0, 8).forEach(i -> files.add("user", "again", ""));
    files.trigger().finish("Asked again.", 2).add("user", "again", "").add("user", "again", "");

    assertThat(imported().history(1)).hasSize(10);
  }

  @Test
  void cyclesThatNeverFinishedKeepTheirNumbers() throws IOException {
    new NexusFiles(nexus).turn(1).trigger().turn(2).trigger().finish("First.", 4).turn(3).trigger();

    assertThat(imported().checkpoints())
        .extracting(one -> one.counts().folded())
        .containsExactly(0, 4, 0);
  }

  @Test
  void numberingGoesOnThoughTheFirstCyclesWereRemoved() throws IOException {
    NexusFiles files = new NexusFiles(nexus).turn(0);
    IntStream.rangeClosed(1, 3).forEach(n -> files.turn(n).trigger().finish("Summary " + n, 4));
    Files.delete(nexus.resolve("archive/001-20260410-142301.jsonl"));
    Files.delete(nexus.resolve("archive/002-20260410-142301.jsonl"));

    assertThat(imported().checkpoints())
        .extracting(one -> one.summary().text())
        .containsExactly("Summary 2", "Summary 2", "Summary 3");
  }

  @Test
  void aLogSavedWithABomCrlfBlankLinesAndOtherCasesReadsTheSame() throws IOException {
    new NexusFiles(nexus).turn(1).turn(2).trigger().finish("First.", 4);
    Path current = nexus.resolve("current.jsonl");
    List<Message> clean = NexusMessages.read(current);
    Files.writeString(
        current,
        "\uFEFF"
            + Files.readString(current)
                .replace("\n", "\r\n\r\n")
                .replace("\"Role\":\"user\"", "\"role\":\"User\""));

    assertThat(NexusMessages.read(current)).isEqualTo(clean);
  }

  @Test
  void aSummarysHeadingIsKnownWithAnyKindOfSpace() throws IOException {
    new NexusFiles(nexus).turn(1).turn(2).trigger().finish("First.", 4);
    Path current = nexus.resolve("current.jsonl");
    String clean = Files.readString(current);
    String heading = "## Prior Context (Compacted)";
    assertThat(clean).contains(heading);
    Files.writeString(
        current, clean.replace(heading, "\u00a0##\u00a0Prior\u202fContext  (Compacted)\u00a0"));

    ArchivedSession session = imported();

    assertThat(session.checkpoints())
        .extracting(one -> one.summary().text())
        .containsExactly("First.");
    assertThat(session.history(1)).hasSize(8);
  }

  @Test
  void aBadLineOrACutSnapshotIsRefusedByItsPlace() throws IOException {
    new NexusFiles(nexus).turn(1).turn(2).trigger().finish("First.", 4).add("narrator", "Once", "");
    assertThatThrownBy(this::imported)
        .hasMessageContaining("current.jsonl:6: Role is \"narrator\"");

    Files.writeString(
        nexus.resolve("archive/001-20260410-142301.jsonl"), NexusFiles.line("user", "Only", ""));
    assertThatThrownBy(this::imported).hasMessageContaining("meta.json: message_count is 8");
  }

  /** Also proves that the service would take the image, and that the files pass an audit. */
  private ArchivedSession imported() throws IOException {
    Rules rules = Rules.of(Policy.DEFAULT);
    Archive target = new Archive(ObjectStore.at(ArchiveLocation.of(archive.toString())));
    RestoreSource source =
        NexusImport.of(NexusFolder.at(nexus).orElseThrow(), new Owner("s", "one"), rules.policy());
    new RestoreFiles(target, rules).place(source, source.read(null)).check(rules);
    assertThat(FolderAudit.prove(target, "s", false).findings).noneMatch(Finding::isFault);
    return ArchivedSession.in(target, "s");
  }
}
