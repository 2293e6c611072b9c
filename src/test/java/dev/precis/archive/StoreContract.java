package dev.precis.archive;

import static dev.precis.archive.Samples.STEM;
import static dev.precis.archive.Samples.contents;
import static dev.precis.testing.Messages.chat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.precis.session.Rules;
import dev.precis.testing.Archiving;
import dev.precis.testing.Policies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What holds for an archive in any store. */
abstract class StoreContract {
  static final String SNAPSHOT = Layout.snapshot(STEM);

  ObjectStore store;

  abstract ArchiveLocation newArchive();

  @BeforeEach
  void open() throws IOException {
    store = ObjectStore.at(newArchive());
    store.prepare();
  }

  @AfterEach
  void close() {
    if (store != null) {
      store.close();
    }
  }

  @Test
  void filesArePutListedMovedAndDeletedWithoutTouchingANeighbour() throws IOException {
    store.put("a/x", bytes("old"));
    store.put("a/x", bytes("new"));
    store.put("a/deep/empty", bytes(""));
    store.put("ab=1/x", bytes("neighbour"));
    assertThat(store.list("a")).containsExactly("deep/empty", "x");
    assertThat(store.open("a/none")).isEmpty();

    store.move("a/x", "a~1/x");
    assertThat(store.list("a")).containsExactly("deep/empty");
    assertThat(store.folders("a~")).containsExactly("a~1");
    store.delete("a");
    store.delete("never");

    assertThat(contents(store))
        .hasSize(2)
        .containsEntry("a~1/x", "new")
        .containsEntry("ab=1/x", "neighbour");
  }

  @Test
  void anyIdHasAFolderOfItsOwnThatLeadsBackToIt() throws IOException {
    for (String id : LayoutTest.ODD_IDS) {
      apply(store, List.of(new Change.Write(id, "one", Layout.CURRENT, bytes(id))));
    }
    Archive archive = new Archive(store);
    assertThat(archive.folders()).hasSameSizeAs(LayoutTest.ODD_IDS);
    for (String folder : archive.folders()) {
      String id = archive.owner(folder).orElseThrow().sessionId();
      assertThat(store.read(folder + "/current.jsonl")).contains(bytes(id));
    }
  }

  @Test
  void aNewIncarnationMovesTheOldOnesFilesToASibling() throws IOException {
    apply(store, List.of(write("one", SNAPSHOT, "a"), current("one", "b"), current("two", "c")));

    assertThat(store.list("s")).containsExactly(".session.json", "current.jsonl");
    assertThat(contents(store))
        .containsEntry("s~one/" + SNAPSHOT, "a")
        .containsEntry("s~one/current.jsonl", "b")
        .containsEntry("s/current.jsonl", "c");
    assertThat(new Archive(store).folderOf(new Owner("s", "one"))).contains("s~one");
    assertThat(new Archive(store).folderOf(new Owner("s", "two"))).contains("s");
  }

  @Test
  void filesWithNoSoundMarkerAreKeptInASibling() throws IOException {
    store.put("s/current.jsonl", bytes("someone's"));
    store.put("s/.session.json", bytes("{\"version\":"));

    apply(store, List.of(current("one", "mine")));

    assertThat(contents(store))
        .containsEntry("s~before-one/current.jsonl", "someone's")
        .containsEntry("s/current.jsonl", "mine");
  }

  @Test
  void anErasureLeavesNoIdOrTextAndOldFilesDoNotComeBack() throws IOException {
    String id = "customer-ada";
    List<Change> files =
        List.of(
            new Change.Write(id, "one", SNAPSHOT, bytes("secret")),
            new Change.Write(id, "two", SNAPSHOT, bytes("secret")));
    apply(store, files);
    apply(store, List.of(new Change.SetAside(id, "t-0-7", "broken", bytes("secret"))));

    apply(store, List.of(new Change.Erase(id, "two")));
    apply(store, files);

    assertThat(contents(store))
        .hasSize(2)
        .allSatisfy(
            (key, text) ->
                assertThat(key + text).matches("\\.erased/[0-9a-f]{64}\\{\n  \"version\": 1\n}\n"));
    assertThat(new Archive(store).folders()).isEmpty();
  }

  @Test
  void anErasureThatComesAgainSparesTheNextIncarnation() throws IOException {
    Change erase = new Change.Erase("s", "one");
    apply(store, List.of(current("one", "old"), erase, current("two", "new")));

    apply(store, List.of(current("one", "old"), erase));

    assertThat(contents(store)).containsEntry("s/current.jsonl", "new").doesNotContainValue("old");
  }

  @Test
  void aBatchErasesSiblingsFromBeforeItAndThoseThatItMadeItself() throws IOException {
    apply(store, List.of(current("one", "a"), current("two", "b")));
    ObjectStore batch = store.forBatch();
    apply(batch, List.of(new Change.Erase("another", "one")));

    apply(batch, List.of(current("three", "c"), new Change.Erase("s", "three")));

    assertThat(new Archive(store).folders()).isEmpty();
  }

  @Test
  void aWriterThatSleptBetweenItsLookAndItsWriteReplacesNothingUnseen() throws IOException {
    store.put("s/x", bytes("first"));
    ObjectStore.Keeper asleep =
        present -> {
          store.putUnless("s/x", bytes("the successor's"), seen -> false);
          return false;
        };

    assertThatIOException().isThrownBy(() -> store.putUnless("s/x", bytes("late"), asleep));

    assertThat(contents(store)).isEqualTo(Map.of("s/x", "the successor's"));
  }

  @Test
  void aLateWriterSetsBackNeitherTheContextNorAFinishedCyclesSnapshot() throws IOException {
    Archiving session = new Archiving(store, "s", Rules.of(Policies.with("message_threshold", 10)));
    List<Change> late = new ArrayList<>();
    for (int turn = 0; turn < 8; turn++) {
      session.say(chat(turn, 1)).flush();
      String incarnation = new Archive(store).owner("s").orElseThrow().incarnation();
      byte[] context = store.read("s/" + Layout.CURRENT).orElseThrow();
      late.add(0, new Change.Write("s", incarnation, Layout.CURRENT, context));
    }
    Change.Write oldest = (Change.Write) late.get(late.size() - 1);
    String snapshot = Layout.snapshot(Listing.of(new Archive(store), "s").finished().get(0));
    late.add(new Change.Write("s", oldest.incarnation(), snapshot, oldest.bytes()));
    Map<String, String> before = contents(store);

    for (Change change : late) {
      apply(store, List.of(change));
      assertThat(contents(store)).isEqualTo(before);
    }

    store.put("s/" + snapshot, bytes("damaged"));
    store.put("s/" + Layout.CURRENT, bytes("damaged"));
    apply(
        store,
        List.of(write(oldest.incarnation(), snapshot, before.get("s/" + snapshot)), late.get(0)));
    assertThat(contents(store)).as("redelivery still mends").isEqualTo(before);
  }

  @Test
  void aLateWriterLeavesTheNextIncarnationsFileAlone() throws IOException {
    SessionWriter late = new SessionWriter(store, "s");
    late.apply(current("one", "a"));
    apply(store, List.of(new Change.Erase("s", "one"), current("two", "b")));

    assertThatIOException().isThrownBy(() -> late.apply(current("one", "erased")));

    assertThat(contents(store)).containsEntry("s/current.jsonl", "b").doesNotContainValue("erased");
  }

  @Test
  void cyclesAreInOrderPast999() throws IOException {
    List<String> stems =
        List.of("099-20260101-000000", "999-20260101-000000", "1000-20250101-000000");
    for (String stem : stems) {
      apply(
          store,
          List.of(write("one", Layout.snapshot(stem), ""), write("one", Layout.meta(stem), "")));
    }
    assertThat(Listing.of(new Archive(store), "s").stems()).isEqualTo(stems);
  }

  static void apply(ObjectStore store, List<Change> changes) throws IOException {
    SessionWriter writer = new SessionWriter(store, changes.get(0).sessionId());
    for (Change change : changes) {
      writer.apply(change);
    }
  }

  static Change current(String incarnation, String text) {
    return write(incarnation, Layout.CURRENT, text);
  }

  static Change write(String incarnation, String path, String text) {
    return new Change.Write("s", incarnation, path, bytes(text));
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
