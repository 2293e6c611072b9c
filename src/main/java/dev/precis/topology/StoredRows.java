package dev.precis.topology;

import dev.precis.session.Checkpoint;
import dev.precis.session.Entry;
import dev.precis.session.Header;
import dev.precis.session.Job;
import dev.precis.session.Rows;
import java.util.NoSuchElementException;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/** One session's rows, read by point gets: a scan would walk its neighbours' tombstones. */
record StoredRows(
    String sessionId,
    ReadOnlyKeyValueStore<Bytes, byte[]> sessions,
    ReadOnlyKeyValueStore<Bytes, byte[]> agenda)
    implements Rows {

  @Nullable Header header() {
    return Trail.headerOf(sessionId, sessions);
  }

  @Override
  public Entry entry(long seq) {
    return RowFormat.entry(seq, present(sessions.get(Key.MESSAGE.of(sessionId, seq)), "message"));
  }

  @Override
  public Checkpoint checkpoint(int number) {
    return RowFormat.checkpoint(
        present(sessions.get(Key.CHECKPOINT.of(sessionId, number)), "checkpoint"));
  }

  @Override
  public Job job() {
    return RowFormat.job(present(agenda.get(Key.JOB.of(sessionId)), "job"));
  }

  @Override
  public byte[] staged(int row) {
    byte[] value = sessions.get(Key.STAGED.of(sessionId, row));
    return value == null ? new byte[0] : new Packed.Reader(value).rest();
  }

  private static byte[] present(byte @Nullable [] row, String what) {
    if (row == null) {
      throw new NoSuchElementException("a " + what + " row that the header names is missing");
    }
    return row;
  }
}
