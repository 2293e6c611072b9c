package dev.precis.wire;

import dev.precis.message.Labelled;

/**
 * A record of {@code memory.archive}: one part of a file, or the order to erase a session's files.
 * A file's parts follow one another on their partition, with nothing between them.
 *
 * @param path the file's path inside the session's folder; empty for an erasure
 * @param part counted from 1
 * @param sha256 the digest of the whole file
 * @param content this part's bytes: whole characters of UTF-8
 * @param lines whether they are known to be whole lines of a log; not kept in the record
 */
@SuppressWarnings("ArrayRecordComponent") // opaque bytes, never compared
public record ArchivePart(
    Action action,
    String sessionId,
    String incarnation,
    String path,
    int part,
    int parts,
    String sha256,
    byte[] content,
    boolean lines)
    implements Output {
  /** A part whose content is any text. */
  public ArchivePart(
      Action action,
      String sessionId,
      String incarnation,
      String path,
      int part,
      int parts,
      String sha256,
      byte[] content) {
    this(action, sessionId, incarnation, path, part, parts, sha256, content, false);
  }

  /** What the sink is to do. */
  public enum Action implements Labelled {
    WRITE,
    ERASE
  }
}
