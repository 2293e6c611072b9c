package dev.precis.topology;

import static dev.precis.testing.Messages.chat;
import static dev.precis.testing.Messages.toolRounds;
import static dev.precis.testing.Messages.user;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.precis.message.Message;
import dev.precis.session.Digest;
import dev.precis.session.Envelope;
import dev.precis.session.Event;
import dev.precis.session.RecentIds;
import dev.precis.session.Rules;
import dev.precis.testing.Messages;
import dev.precis.testing.Policies;
import dev.precis.testing.Stack;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrailTest {
  private Driven topology;
  private KeyValueStore<Bytes, byte[]> store;

  @BeforeEach
  void start(@TempDir Path folder) {
    topology = new Driven(folder, Rules.of(Policies.with("message_threshold", 40)), Stack.BRIEF);
    store = topology.store(TaskStores.SESSIONS);
  }

  @AfterEach
  void stop() {
    topology.close();
  }

  @Test
  void afterAnyEventTheStoreAloneGivesTheHeaderAndTheWindowOfIds() throws InterruptedException {
    Random random = new Random(7);
    List<Message> messages = toolRounds(1, 800);
    List<Long> ids = new ArrayList<>();
    int sent = 0;
    for (int events = 1; events <= 1_500; events++) {
      String id = random.nextInt(10) == 0 ? null : "e" + events;
      send(
          id,
          random.nextInt(25) == 0 ? new Event.TurnEnd() : new Event.Append(messages.get(sent++)));
      if (id != null) {
        ids.add(Digest.brief(id));
      }
      if (Trail.headerOf("s", store).jobId() != null && random.nextInt(12) == 0) {
        topology.deliver();
      }

      Trail read = Trail.read("s", store);
      assertThat(List.of(read.header().events(), read.header().lastSeq()))
          .containsExactly((long) events, (long) sent);
      assertThat(read.ids().last(read.ids().size()))
          .isEqualTo(
              ids.stream()
                  .skip(Math.max(0, ids.size() - RecentIds.WINDOW))
                  .mapToLong(x -> x)
                  .toArray());
    }
    assertThat(Trail.headerOf("s", store).head().number()).isGreaterThan(20);

    send(null, new Event.Delete());
    assertThat(topology.keysOf(TaskStores.SESSIONS)).isEmpty();
  }

  @Test
  void sixteenMessagesWriteTheHeadersRowOnce() {
    send("first", new Event.Append(user("Hello")));
    byte[] first = store.get(Key.HEADER.of("s"));

    IntStream.range(0, 15).forEach(i -> send("e" + i, new Event.Append(user("More"))));
    assertThat(store.get(Key.HEADER.of("s"))).isEqualTo(first);

    send("last", new Event.Append(user("Bye")));
    assertThat(store.get(Key.HEADER.of("s"))).isNotEqualTo(first);
  }

  @Test
  void aHeaderWithHundredsOfOpenCallsIsNotCopiedIntoEachRow() {
    String[] calls = IntStream.range(0, 500).mapToObj(i -> "c" + i).toArray(String[]::new);
    topology.send("s", List.of(user("Go"), Messages.calls(calls), user("Well?")));

    assertThat(store.get(Key.MESSAGE.of("s", 3))).hasSizeLessThan(100);
    assertThat(Trail.headerOf("s", store).calls().open()).hasSize(500);
  }

  @Test
  void aReaderWhoseTrailIsFoldedAwayUnderItGetsTheNewHeaderAndNotAnOlderOne() {
    topology.send("s", chat(1, 7));

    ReadOnlyKeyValueStore<Bytes, byte[]> overtaken =
        beforeFirstReadOf(
            Key.MESSAGE.of("s", 3),
            () -> {
              send(null, new Event.Compact(true, null, null));
              topology.deliver();
            });

    assertThat(Trail.headerOf("s", overtaken).lastSeq()).isEqualTo(14);
    assertThat(store.get(Key.MESSAGE.of("s", 3))).isNull();
  }

  @Test
  void aTaskThatStartsAgainSeesNoTrailOfItsEarlierRun() {
    Trails trails = new Trails(1 << 20);
    send("e1", new Event.Append(user("Hello")));
    assertThat(trails.over(store).of("s").header().lastSeq()).isOne();

    send("e2", new Event.Append(user("Again")));

    assertThat(trails.over(store).of("s").header().lastSeq()).isEqualTo(2);
  }

  private interface Interruption {
    void run() throws InterruptedException;
  }

  /** The real store, with something else happening in mid-read. */
  @SuppressWarnings("unchecked")
  private ReadOnlyKeyValueStore<Bytes, byte[]> beforeFirstReadOf(
      Bytes key, Interruption meanwhile) {
    List<Interruption> left = new ArrayList<>(List.of(meanwhile));
    return (ReadOnlyKeyValueStore<Bytes, byte[]>)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {ReadOnlyKeyValueStore.class},
            (proxy, method, arguments) -> {
              if (key.equals(arguments[0]) && !left.isEmpty()) {
                left.remove(0).run();
              }
              return method.invoke(store, arguments);
            });
  }

  private void send(String id, Event event) {
    topology.sendRaw("s".getBytes(UTF_8), topology.wire.writeEvent(new Envelope(id, event)));
  }
}
