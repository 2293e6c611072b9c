package dev.precis.archive;

import dev.precis.message.BadInputException;
import dev.precis.session.Checkpoint;
import java.io.IOException;
import java.io.InputStream;

/** How far into its session a {@code current.jsonl} goes. Each one reaches as far as the last. */
record Reach(int checkpoint, long seq) {

  /** A file whose lines cannot be placed reaches nowhere, so that any other replaces it. */
  static Reach of(InputStream file) throws IOException {
    int checkpoint = 0;
    long seq = 0;
    try (LogReader log = new LogReader(Layout.CURRENT, file)) {
      while (log.advance()) {
        long leading = log.leadingSeq();
        if (leading == 0 && log.parsed() instanceof LogLine.SummaryOf summary) {
          checkpoint = Checkpoint.numberIn(summary.checkpointId());
        }
        seq = Math.max(seq, leading);
      }
    } catch (BadInputException damaged) {
      return new Reach(0, 0);
    }
    return new Reach(checkpoint, seq);
  }

  boolean passes(Reach other) {
    return checkpoint != other.checkpoint ? checkpoint > other.checkpoint : seq > other.seq;
  }
}
