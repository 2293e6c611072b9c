package dev.precis.topology;

import dev.precis.session.Digest;
import dev.precis.session.Effect;
import dev.precis.session.Entry;
import dev.precis.session.Header;
import dev.precis.session.RecentIds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * A session's header and recent ids, kept so that a message costs the store one put.
 *
 * <p>Every event changes both, and a put costs about the same whatever its size. So a step that
 * only adds a message leaves its header in that message's row, which has the event's id anyway. Any
 * other step, and every sixteenth of those, writes the header's own row. To read, start there and
 * follow the messages after it to the last. Nothing lives in memory alone, so a trail can be
 * dropped at any time and read again.
 *
 * <p>The header's row also holds the ids since the last full block. Blocks go round a ring of rows.
 */
final class Trail {
  private static final int LONGEST = 15;

  /** Very many open calls make a header too large to keep a copy of in each row. */
  private static final int MOST_CARRIED_BYTES = 512;

  private static final int BLOCK = 128;
  private static final int BLOCKS = RecentIds.WINDOW / BLOCK;
  private static final byte[] NO_HEADER = {};

  private final String sessionId;
  private final RecentIds ids = new RecentIds();

  /** Packed, it is one object for the collector to copy and not a dozen. */
  private byte[] header = NO_HEADER;

  /** How many messages have come since the header's row was written. */
  private int length;

  private Trail(String sessionId) {
    this.sessionId = sessionId;
  }

  /** The header's row and those of the messages after it. */
  @SuppressWarnings("ArrayRecordComponent") // opaque bytes, never compared
  private record Rows(RowFormat.HeaderRow start, List<byte[]> later) {
    static Optional<Rows> of(String sessionId, ReadOnlyKeyValueStore<Bytes, byte[]> store) {
      Bytes key = Key.HEADER.of(sessionId);
      for (byte[] row = store.get(key), before; (before = row) != null; ) {
        RowFormat.HeaderRow start = RowFormat.headerRow(row);
        List<byte[]> later = new ArrayList<>();
        long seq = RowFormat.header(start.header()).lastSeq();
        for (byte[] next; (next = store.get(Key.MESSAGE.of(sessionId, ++seq))) != null; ) {
          later.add(next);
        }
        // On another thread, a commit may have folded rows away and so cut the trail short.
        row = store.get(key);
        if (Arrays.equals(row, before)) {
          return Optional.of(new Rows(start, later));
        }
      }
      return Optional.empty();
    }

    byte[] header() {
      return later.isEmpty() ? start.header() : RowFormat.headerIn(later.get(later.size() - 1));
    }
  }

  /** A session's header, from any thread; null if it is absent. */
  static @Nullable Header headerOf(String sessionId, ReadOnlyKeyValueStore<Bytes, byte[]> store) {
    return Rows.of(sessionId, store).map(rows -> RowFormat.header(rows.header())).orElse(null);
  }

  static Trail read(String sessionId, KeyValueStore<Bytes, byte[]> store) {
    Trail trail = new Trail(sessionId);
    Rows.of(sessionId, store).ifPresent(rows -> trail.follow(rows, store));
    return trail;
  }

  /** Null while the session is absent. */
  @Nullable Header header() {
    return header.length == 0 ? null : RowFormat.header(header);
  }

  RecentIds ids() {
    return ids;
  }

  /**
   * The most heap that it takes until the header's row is next written, with its place in a map.
   */
  int bytes() {
    int ring = Math.min(RecentIds.WINDOW, 2 * (ids.size() + LONGEST));
    return 400 + 2 * sessionId.length() + header.length + ring * Long.BYTES;
  }

  /**
   * Writes a step's header, ids and messages.
   *
   * @return whether the header's own row was written
   */
  boolean extend(
      Header before, Header after, List<Effect> effects, KeyValueStore<Bytes, byte[]> store) {
    if (after.equals(before)) {
      return false;
    }
    boolean carried =
        header.length > 0 && length < LONGEST && after.lastSeq() == before.lastSeq() + 1;
    header = RowFormat.write(after);
    carried &= header.length <= MOST_CARRIED_BYTES;
    long count = before.ids();
    for (Effect effect : effects) {
      if (effect instanceof Effect.Remember remember) {
        ids.add(remember.id());
        if (++count % BLOCK == 0) {
          store.put(block(sessionId, count / BLOCK - 1), RowFormat.write(ids.last(BLOCK)));
          carried = false;
        }
      }
      // A checkpoint may remove rows of the trail.
      carried &= !(effect instanceof Effect.Land);
    }
    for (Effect effect : effects) {
      if (effect instanceof Effect.Accept accept) {
        Entry entry = accept.entry();
        store.put(
            Key.MESSAGE.of(sessionId, entry.seq()),
            RowFormat.write(entry, carried ? header : NO_HEADER));
      }
    }
    length = carried ? length + 1 : 0;
    if (!carried) {
      store.put(
          Key.HEADER.of(sessionId),
          RowFormat.write(new RowFormat.HeaderRow(header, ids.last((int) (count % BLOCK)))));
    }
    return !carried;
  }

  /** Removes the header's row and the blocks of a session that has had so many ids. */
  static void erase(String sessionId, long count, KeyValueStore<Bytes, byte[]> store) {
    TaskStores.remove(store, Key.HEADER.of(sessionId));
    for (long number = 0; number < Math.min(count / BLOCK, BLOCKS); number++) {
      TaskStores.remove(store, block(sessionId, number));
    }
  }

  private void follow(Rows rows, KeyValueStore<Bytes, byte[]> store) {
    header = rows.header();
    length = rows.later().size();
    long full = RowFormat.header(rows.start().header()).ids() / BLOCK;
    for (long number = Math.max(0, full - BLOCKS); number < full; number++) {
      Arrays.stream(RowFormat.ids(store.get(block(sessionId, number)))).forEach(ids::add);
    }
    Arrays.stream(rows.start().ids()).forEach(ids::add);
    for (byte[] row : rows.later()) {
      String id = RowFormat.originIn(row).eventId();
      if (id != null) {
        ids.add(Digest.brief(id));
      }
    }
  }

  private static Bytes block(String sessionId, long number) {
    return Key.RECENT_IDS.of(sessionId, number % BLOCKS);
  }
}
