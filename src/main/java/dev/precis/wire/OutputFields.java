package dev.precis.wire;

import dev.precis.message.BadInputException;
import dev.precis.message.Format;
import dev.precis.message.Message;
import dev.precis.session.Entry;
import dev.precis.session.Origin;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What every output begins with, and the mapping of messages, archive parts and dead letters. */
final class OutputFields {
  private static final int VERSION = 1;

  private OutputFields() {}

  static Fields start(String type, @Nullable String sessionId, @Nullable String incarnation) {
    return new Fields()
        .put("version", VERSION)
        .put("type", type)
        .put("session_id", sessionId)
        .put("incarnation", incarnation);
  }

  static void checkVersion(long version) {
    if (version != VERSION) {
      throw new BadInputException(
          "the record's format is version " + version + ", and this Précis reads " + VERSION);
    }
  }

  static BadInputException unknownType(Fields in) {
    return new BadInputException(
        "type is " + BadInputException.quote(in.text("type")) + ", which this topic does not hold");
  }

  static Fields of(Output.Accepted accepted) {
    Entry entry = accepted.entry();
    Fields origin =
        new Fields()
            .put("partition", entry.origin().partition())
            .put("offset", entry.origin().offset())
            .put("event_id", entry.origin().eventId());
    return start("memory.message", accepted.sessionId(), accepted.incarnation())
        .put("seq", entry.seq())
        .put("origin", origin)
        .put("format", entry.message().format())
        .put("message", entry.message().json())
        .put("pinned", entry.pinned())
        .put("checkpoint_id", entry.checkpointId());
  }

  static Output.Accepted accepted(Fields in) {
    Fields origin = in.record("origin");
    Message message = in.message(in.choice("format", Format.values()));
    return new Output.Accepted(
        in.text("session_id"),
        in.text("incarnation"),
        new Entry(
            in.number("seq"),
            new Origin(
                origin.count("partition"), origin.number("offset"), origin.textOrNull("event_id")),
            message,
            in.flag("pinned", false),
            in.textOrNull("checkpoint_id"),
            Entry.Outline.of(message, List.of())));
  }

  static Fields of(ArchivePart part) {
    return start("archive." + part.action().label(), part.sessionId(), part.incarnation())
        .put("path", part.path())
        .put("part", part.part())
        .put("parts", part.parts())
        .put("sha256", part.sha256())
        .put("content", part.lines() ? new Lines(part.content()) : part.content());
  }

  static ArchivePart archivePart(Fields in) {
    return new ArchivePart(
        switch (in.text("type")) {
          case "archive.write" -> ArchivePart.Action.WRITE;
          case "archive.erase" -> ArchivePart.Action.ERASE;
          default -> throw unknownType(in);
        },
        in.text("session_id"),
        in.text("incarnation"),
        in.text("path"),
        in.count("part"),
        in.count("parts"),
        in.text("sha256"),
        in.bytes("content"));
  }

  static Fields of(Output.DeadLetter letter) {
    byte[] key = letter.key();
    String sessionId = key == null ? null : Utf8.decode(key).orElse(null);
    return start("dead_letter", sessionId, null)
        .put("reason", letter.reason())
        .put("topic", letter.topic())
        .put("partition", letter.partition())
        .put("offset", letter.offset())
        .put("timestamp", letter.timestamp())
        .put("key", key)
        .put("value", letter.value())
        .put("part", letter.part())
        .put("parts", letter.parts());
  }

  static Output.DeadLetter deadLetter(Fields in) {
    return new Output.DeadLetter(
        in.text("reason"),
        in.text("topic"),
        in.count("partition"),
        in.number("offset"),
        in.number("timestamp"),
        in.bytesOrNull("key"),
        in.bytesOrNull("value"),
        in.count("part"),
        in.count("parts"));
  }
}
