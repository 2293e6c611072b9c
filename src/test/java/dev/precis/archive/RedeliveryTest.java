package dev.precis.archive;

import static dev.precis.archive.Samples.contents;
import static dev.precis.archive.StoreContract.SNAPSHOT;
import static dev.precis.archive.StoreContract.apply;
import static dev.precis.archive.StoreContract.current;
import static dev.precis.archive.StoreContract.write;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedeliveryTest {
  private static final List<Change> STORY =
      List.of(
          write("one", SNAPSHOT, "1a"),
          current("one", "1b"),
          write("two", SNAPSHOT, "2a"),
          new Change.Erase("s", "two"),
          write("three", SNAPSHOT, "3a"),
          current("three", "3b"),
          write("three", SNAPSHOT, "3a, longer"),
          current("four", "4a"),
          current("four", "4b"));

  @TempDir Path dir;

  @Test
  void aCrashAtAnyStepAndRedeliveryFromAnyEarlierRecordEndInTheSameArchive() throws IOException {
    ObjectStore calm = newStore();
    AtomicInteger steps = new AtomicInteger(Integer.MAX_VALUE);
    apply(failingAfter(steps, calm), STORY);
    Map<String, String> expected = contents(calm);
    assertThat(expected).containsEntry("s~three/" + SNAPSHOT, "3a, longer").hasSize(7);

    for (int crash : IntStream.rangeClosed(0, Integer.MAX_VALUE - steps.get()).toArray()) {
      for (int from = 0, done = 0; from <= done && from < STORY.size(); from++) {
        ObjectStore store = newStore();
        done = applyUntilFailure(failingAfter(new AtomicInteger(crash), store));
        apply(store, STORY.subList(from, STORY.size()));
        assertThat(contents(store)).as("step %d, from %d", crash, from).isEqualTo(expected);
      }
    }
  }

  private static int applyUntilFailure(ObjectStore store) {
    SessionWriter writer = new SessionWriter(store, "s");
    for (int done = 0; done < STORY.size(); done++) {
      try {
        writer.apply(STORY.get(done));
      } catch (IOException crash) {
        return done;
      }
    }
    return STORY.size();
  }

  /** The real store, cut off after so many changes. */
  private static ObjectStore failingAfter(AtomicInteger steps, ObjectStore store) {
    Set<String> changes = Set.of("put", "putUnless", "move", "delete");
    return (ObjectStore)
        Proxy.newProxyInstance(
            ObjectStore.class.getClassLoader(),
            new Class<?>[] {ObjectStore.class},
            (proxy, method, arguments) -> {
              if (changes.contains(method.getName()) && steps.getAndDecrement() <= 0) {
                throw new IOException("crash");
              }
              return method.invoke(store, arguments);
            });
  }

  private ObjectStore newStore() throws IOException {
    return new FolderStore(Files.createTempDirectory(dir, "archive"));
  }
}
