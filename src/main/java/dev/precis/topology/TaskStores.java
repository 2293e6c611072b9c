package dev.precis.topology;

import dev.precis.session.Checkpoint;
import dev.precis.session.Effect;
import dev.precis.session.Header;
import dev.precis.session.Step;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * A task's two stores. {@code sessions} has headers, messages and checkpoints. {@code agenda} has
 * only what is due, at most three small rows a session, so that finding it at start is quick.
 */
record TaskStores(KeyValueStore<Bytes, byte[]> sessions, KeyValueStore<Bytes, byte[]> agenda) {
  static final String SESSIONS = "sessions";
  static final String AGENDA = "agenda";

  static TaskStores of(ProcessingContext context) {
    return new TaskStores(context.getStateStore(SESSIONS), context.getStateStore(AGENDA));
  }

  StoredRows rowsOf(String sessionId) {
    return new StoredRows(sessionId, sessions, agenda);
  }

  /**
   * Writes what a step changes beside its {@link Trail}. A flush that it asks for is due at {@code
   * flushAt}.
   */
  void write(String id, Step step, long flushAt) {
    for (Effect effect : step.effects()) {
      if (effect instanceof Effect.Schedule schedule) {
        agenda.put(Key.JOB.of(id), RowFormat.write(schedule.job()));
      } else if (effect instanceof Effect.Land land) {
        put(id, land.checkpoint());
        land.folded().forEach(seq -> remove(sessions, Key.MESSAGE.of(id, seq)));
        remove(agenda, Key.JOB.of(id));
      } else if (effect instanceof Effect.FlushLater) {
        agenda.put(Key.FLUSH.of(id), new Packed.Writer().number(flushAt).end());
      } else if (effect instanceof Effect.ArchiveCurrent) {
        remove(agenda, Key.FLUSH.of(id));
      } else if (effect instanceof Effect.Stage stage) {
        sessions.put(Key.STAGED.of(id, stage.row()), new Packed.Writer().end(stage.bytes()));
      } else if (effect instanceof Effect.Unstage unstage) {
        for (int row = 0; row <= unstage.lastRow(); row++) {
          remove(sessions, Key.STAGED.of(id, row));
        }
        remove(agenda, Key.FLUSH.of(id));
      } else if (effect instanceof Effect.Inherit inherit) {
        inherit.chain().forEach(checkpoint -> put(id, checkpoint));
      } else if (effect instanceof Effect.Erase erase) {
        erase(id, step.header(), erase);
      }
    }
  }

  private void put(String id, Checkpoint checkpoint) {
    sessions.put(Key.CHECKPOINT.of(id, checkpoint.number()), RowFormat.write(checkpoint));
  }

  private void erase(String id, Header header, Effect.Erase erase) {
    erase.seqs().forEach(seq -> remove(sessions, Key.MESSAGE.of(id, seq)));
    for (int number = 1; number <= header.head().number(); number++) {
      remove(sessions, Key.CHECKPOINT.of(id, number));
    }
    Trail.erase(id, header.ids(), sessions);
    remove(agenda, Key.JOB.of(id));
    remove(agenda, Key.FLUSH.of(id));
  }

  /** Unlike {@code delete}, a put of null does not read the old value first. */
  static void remove(KeyValueStore<Bytes, byte[]> store, Bytes key) {
    store.put(key, null);
  }
}
