package dev.precis.topology;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;

/** The trails of an instance's busy sessions, within one budget for all its tasks. */
final class Trails {
  private record Place(OfTask task, String sessionId) {}

  private final Cache<Place, Trail> cache;

  Trails(long bytes) {
    cache =
        Caffeine.newBuilder()
            .maximumWeight(bytes)
            .<Place, Trail>weigher((place, trail) -> trail.bytes())
            .executor(Runnable::run)
            .build();
  }

  /** Trails for one run of a task. A later run sees none of them: the store may be rolled back. */
  OfTask over(KeyValueStore<Bytes, byte[]> store) {
    return new OfTask(store);
  }

  /** For the task's stream thread. */
  final class OfTask {
    private final KeyValueStore<Bytes, byte[]> store;

    private OfTask(KeyValueStore<Bytes, byte[]> store) {
      this.store = store;
    }

    Trail of(String sessionId) {
      return cache.get(new Place(this, sessionId), place -> Trail.read(sessionId, store));
    }

    /** Weighs a trail again, after it has grown. */
    void reweigh(String sessionId, Trail trail) {
      cache.put(new Place(this, sessionId), trail);
    }

    void forget(String sessionId) {
      cache.invalidate(new Place(this, sessionId));
    }

    void forgetAll() {
      cache.asMap().keySet().removeIf(place -> place.task() == this);
    }
  }
}
