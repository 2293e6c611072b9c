package dev.precis.session;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A read-only view of one session's rows, each read by its key. */
public interface Rows {
  /** A live message. */
  Entry entry(long seq);

  /** A checkpoint, numbered from 1. */
  Checkpoint checkpoint(int number);

  /** The pending job, which the header names. */
  Job job();

  /** A row of a restore that waits for its last part; empty if there is none. */
  byte[] staged(int row);

  /** Null before the first. */
  default @Nullable Checkpoint lastCheckpoint(Header header) {
    return header.head().number() == 0 ? null : checkpoint(header.head().number());
  }

  /** The live messages of a recipe up to a {@code seq}, oldest first. */
  default List<Entry> entries(Recipe recipe, long throughSeq) {
    return recipe.seqsThrough(throughSeq).mapToObj(this::entry).toList();
  }
}
