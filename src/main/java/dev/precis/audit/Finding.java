package dev.precis.audit;

import dev.precis.message.Labelled;
import org.jspecify.annotations.Nullable;

/**
 * Something that an audit found wrong, or could not check.
 *
 * @param session null if the files do not say whose they are
 * @param file its key below the archive's root; a folder's ends in a slash
 */
public record Finding(Kind kind, @Nullable String session, String file, String detail) {

  /** A fault, or the reason that something went unchecked. */
  public enum Kind implements Labelled {
    FAULT,
    /** A cycle has no meta file yet, and so its snapshot no digest. */
    IN_FLIGHT,
    /** No digest covers the newest messages, and Kafka was not asked. */
    TAIL,
    /** The topics, or the last checkpoint, are ahead of a file. */
    BEHIND,
    /** The topics do not hold the records to compare with, and do not say why. */
    EXPIRED,
    /** A restore or a fork brought this past, which so never was on the topics. */
    RESTORED,
    /** The policy kept these cycles out of the archive. */
    NOT_PERSISTED,
    /** A file or folder that is no part of any chain. */
    STRAY
  }

  boolean isFault() {
    return kind == Kind.FAULT;
  }
}
