package dev.precis.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.precis.message.Json;
import dev.precis.session.Checkpoint;
import dev.precis.session.Digest;
import dev.precis.session.Log;
import dev.precis.session.Summary;
import dev.precis.wire.ArchivePart;
import dev.precis.wire.ArchivePart.Action;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The records that carry a session's files to the sink. They must be sent in the order given. */
public final class ArchiveFiles {
  /** Even if JSON spells every byte with six, a record stays under Kafka's default limit. */
  static final int PART_BYTES = 128 << 10;

  private ArchiveFiles() {}

  /** The transcript before a compaction. */
  public static List<ArchivePart> snapshot(
      String sessionId, String incarnation, String stem, Log log) {
    return parts(sessionId, incarnation, Layout.snapshot(stem), log.bytes(), log.digest(), true);
  }

  /** What finishes a cycle: its summary, then its meta file. */
  public static List<ArchivePart> cycle(
      String sessionId, String incarnation, Checkpoint checkpoint) {
    Summary summary = checkpoint.summary();
    byte[] text = (summary == null ? "" : summary.content()).getBytes(UTF_8);
    byte[] meta =
        new Meta(new Owner(sessionId, incarnation), Json.MAPPER.valueToTree(checkpoint)).bytes();
    String stem = checkpoint.stem();
    List<ArchivePart> parts =
        parts(sessionId, incarnation, Layout.summary(stem), text, Digest.of(text), false);
    parts.addAll(parts(sessionId, incarnation, Layout.meta(stem), meta, Digest.of(meta), false));
    return parts;
  }

  /** The live context. */
  public static List<ArchivePart> current(String sessionId, String incarnation, Log log) {
    return parts(sessionId, incarnation, Layout.CURRENT, log.bytes(), log.digest(), true);
  }

  /** The order to remove all of a session's files, those of earlier incarnations too. */
  public static List<ArchivePart> erase(String sessionId, String incarnation) {
    return List.of(
        new ArchivePart(Action.ERASE, sessionId, incarnation, "", 1, 1, "", new byte[0]));
  }

  /** A cycle's path below the archive's root, without the three files' endings. */
  public static String pathOf(String sessionId, String stem) {
    return Layout.folderOf(sessionId) + "/" + Layout.CYCLES + "/" + stem;
  }

  private static List<ArchivePart> parts(
      String sessionId, String incarnation, String path, byte[] file, String digest, boolean log) {
    List<byte[]> pieces = pieces(file);
    List<ArchivePart> parts = new ArrayList<>();
    boolean beginsLine = true;
    for (byte[] piece : pieces) {
      boolean endsLine = piece.length > 0 && piece[piece.length - 1] == '\n';
      parts.add(
          new ArchivePart(
              Action.WRITE,
              sessionId,
              incarnation,
              path,
              parts.size() + 1,
              pieces.size(),
              digest,
              piece,
              log && beginsLine && endsLine));
      beginsLine = endsLine;
    }
    return parts;
  }

  private static List<byte[]> pieces(byte[] file) {
    if (file.length <= PART_BYTES) {
      return List.of(file);
    }
    List<byte[]> pieces = new ArrayList<>();
    for (int from = 0; from < file.length; ) {
      int to = file.length - from <= PART_BYTES ? file.length : endOfPiece(file, from);
      pieces.add(Arrays.copyOfRange(file, from, to));
      from = to;
    }
    return pieces;
  }

  /** After the last whole line that fits, or else after the last whole character. */
  private static int endOfPiece(byte[] file, int from) {
    for (int to = from + PART_BYTES; to > from; to--) {
      if (file[to - 1] == '\n') {
        return to;
      }
    }
    int to = from + PART_BYTES;
    while (continuesCharacter(file[to])) {
      to--;
    }
    return to;
  }

  private static boolean continuesCharacter(byte utf8) {
    return (utf8 & 0xC0) == 0x80;
  }
}
