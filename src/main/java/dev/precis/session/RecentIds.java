package dev.precis.session;

import java.util.Arrays;

/**
 * The window of a session's last event ids, each as its {@link Digest#brief}. The machine only
 * reads it; whoever runs the machine adds each {@link Effect.Remember}. It is for one thread.
 */
public final class RecentIds {
  public static final int WINDOW = 1_024;

  private long[] ring = new long[0];
  private long added;

  /** Adds an id. In a full window it takes the place of the oldest. */
  public void add(long id) {
    if (added == ring.length && added < WINDOW) {
      ring = Arrays.copyOf(ring, Math.max(16, ring.length * 2));
    }
    ring[(int) (added++ % WINDOW)] = id;
  }

  /** The latest ids, oldest first. */
  public long[] last(int count) {
    long[] ids = new long[count];
    Arrays.setAll(ids, i -> ring[(int) ((added - count + i) % WINDOW)]);
    return ids;
  }

  public int size() {
    return (int) Math.min(added, WINDOW);
  }

  boolean has(long id) {
    for (int i = size() - 1; i >= 0; i--) {
      if (ring[i] == id) {
        return true;
      }
    }
    return false;
  }

  RecentIds copy() {
    RecentIds copy = new RecentIds();
    copy.ring = ring.clone();
    copy.added = added;
    return copy;
  }
}
