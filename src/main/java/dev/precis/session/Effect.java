package dev.precis.session;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a step asks of whoever runs the machine. All of a step's effects happen, in order, or none.
 */
public sealed interface Effect {

  /** Store the message's row, and publish the message. */
  record Accept(Entry entry) implements Effect {}

  /** Add the {@link Digest#brief} of an event's id to the session's {@link RecentIds}. */
  record Remember(long id) implements Effect {}

  /**
   * Store the job in place of any earlier one, and launch it unless it is {@link Job#waiting}.
   *
   * @param fold what {@link SessionMachine#fold} would give, if this step has read those rows
   *     anyway
   */
  record Schedule(Job job, @Nullable Fold fold) implements Effect {
    Schedule(Job job) {
      this(job, null);
    }
  }

  /**
   * Store and publish the checkpoint, remove the job and the folded rows, and archive the summary
   * and meta files if its policy persists.
   *
   * @param context the new context, up to the checkpoint's {@code through_seq}
   */
  record Land(Checkpoint checkpoint, List<Long> folded, Context context) implements Effect {}

  /** Archive the transcript as it stands before a compaction. */
  record ArchiveSnapshot(String stem, Log log) implements Effect {}

  /** Archive the live context. No flush is due any more. */
  record ArchiveCurrent(Log log) implements Effect {}

  /** Send a {@link Input.Flush} after the flush interval. */
  record FlushLater() implements Effect {}

  record Tell(Notice notice) implements Effect {}

  /** Store one of the rows in which a restore waits for its last part. */
  @SuppressWarnings("ArrayRecordComponent") // opaque bytes, never compared
  record Stage(int row, byte[] bytes) implements Effect {}

  /** Remove the staged rows from 0 to {@code lastRow}. No flush is due any more. */
  record Unstage(int lastRow) implements Effect {}

  /**
   * Store a restored session's checkpoints, and publish the last. The archive has their files.
   *
   * @param context the last one's context, up to its {@code through_seq}
   */
  record Inherit(List<Checkpoint> chain, Context context) implements Effect {}

  /** The event changed nothing in the session, and belongs on the dead-letter topic. */
  record Refuse(String reason) implements Effect {}

  /** Remove the header, the job, the recent ids, these rows, every checkpoint, and the archive. */
  record Erase(List<Long> seqs) implements Effect {}
}
