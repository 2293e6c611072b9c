package dev.precis.topology;

import dev.precis.message.Format;
import dev.precis.message.Json;
import dev.precis.message.Message;
import dev.precis.message.Role;
import dev.precis.session.Calls;
import dev.precis.session.Checkpoint;
import dev.precis.session.Entry;
import dev.precis.session.Header;
import dev.precis.session.Job;
import dev.precis.session.Origin;
import dev.precis.session.Summary;
import dev.precis.session.Tally;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The stored form of a session's rows. What each event touches is packed by hand; jobs and
 * checkpoints, which come once a compaction, are JSON behind the same version byte.
 */
final class RowFormat {
  // Rows hold indexes into these two lists, so they may only grow at their ends.
  private static final List<Format> FORMATS =
      List.of(Format.OPENAI, Format.ANTHROPIC, Format.EVENT);
  private static final List<Role> ROLES =
      List.of(Role.SYSTEM, Role.USER, Role.ASSISTANT, Role.TOOL);

  private RowFormat() {}

  /** A packed header, and the recent ids that are in no full block yet. */
  @SuppressWarnings("ArrayRecordComponent") // opaque bytes, never compared
  record HeaderRow(byte[] header, long[] ids) {}

  static byte[] write(HeaderRow row) {
    return new Packed.Writer().bytes(row.header()).end(row.ids());
  }

  static HeaderRow headerRow(byte[] row) {
    Packed.Reader in = new Packed.Reader(row);
    return new HeaderRow(in.bytes(), in.restAsLongs());
  }

  static byte[] write(long[] ids) {
    return new Packed.Writer().end(ids);
  }

  static long[] ids(byte[] row) {
    return new Packed.Reader(row).restAsLongs();
  }

  static byte[] write(Header header) {
    Packed.Writer out = new Packed.Writer().text(header.incarnation()).text(header.profile());
    out.number(header.events()).number(header.ids()).number(header.lastSeq());
    Tally live = header.live();
    out.number(live.messages()).number(live.bytes()).weight(live.weight()).weight(live.signed());
    out.weight(header.context()).number(header.anchors()).number(header.systemField());
    out.number(header.calls().open().size());
    header.calls().open().forEach(call -> out.number(call.id()).number(call.seq()));
    out.number(header.calls().batchFrom());
    Header.Turns turns = header.turns();
    out.number(turns.ended()).flag(turns.open()).flag(turns.assistantLast());
    out.number(header.correction().tokens())
        .number(header.correction().prepaid())
        .number(header.correction().streak());
    Header.Head head = header.head();
    out.number(head.number())
        .text(head.id())
        .flag(head.summarized())
        .flag(head.dropsStale())
        .number(head.tokensSaved());
    out.text(header.jobId()).flag(header.stall() != null);
    if (header.stall() != null) {
      out.number(header.stall().untilSeq()).number(header.stall().untilTokens());
    }
    return out.flag(header.unflushed()).end();
  }

  static Header header(byte[] row) {
    Packed.Reader in = new Packed.Reader(row);
    return new Header(
        in.text(),
        in.optionalText(),
        in.number(),
        in.number(),
        in.number(),
        new Tally(in.count(), in.number(), in.weight(), in.weight()),
        in.weight(),
        in.count(),
        in.number(),
        calls(in),
        new Header.Turns(in.count(), in.flag(), in.flag()),
        new Header.Correction(in.number(), in.number(), in.count()),
        new Header.Head(in.count(), in.optionalText(), in.flag(), in.flag(), in.number()),
        in.optionalText(),
        in.flag() ? new Header.Stall(in.number(), in.number()) : null,
        in.flag());
  }

  private static Calls calls(Packed.Reader in) {
    List<Calls.Open> open = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      open.add(new Calls.Open(in.number(), in.number()));
    }
    return new Calls(open, in.number());
  }

  /** A message's row, with the packed header that it carries for its {@link Trail}, if any. */
  static byte[] write(Entry entry, byte[] header) {
    Origin origin = entry.origin();
    Entry.Outline outline = entry.outline();
    Packed.Writer out = new Packed.Writer().bytes(header);
    out.number(origin.partition()).number(origin.offset()).text(origin.eventId());
    out.flag(entry.pinned()).text(entry.checkpointId());
    out.weight(outline.weight()).weight(outline.signed());
    out.flag(outline.speaks()).flag(outline.hasCalls()).flag(outline.hasResults());
    out.number(outline.answers().size());
    outline.answers().forEach(out::number);
    Message message = entry.message();
    out.number(FORMATS.indexOf(message.format())).number(ROLES.indexOf(message.role()));
    return out.end(message.json().bytes());
  }

  static byte[] headerIn(byte[] messageRow) {
    return new Packed.Reader(messageRow).bytes();
  }

  static Origin originIn(byte[] messageRow) {
    return origin(new Packed.Reader(messageRow).skipBytes());
  }

  private static Origin origin(Packed.Reader in) {
    return new Origin(in.count(), in.number(), in.optionalText());
  }

  static Entry entry(long seq, byte[] row) {
    Packed.Reader in = new Packed.Reader(row).skipBytes();
    Origin origin = origin(in);
    boolean pinned = in.flag();
    String checkpointId = in.optionalText();
    Entry.Outline outline =
        new Entry.Outline(in.weight(), in.weight(), in.flag(), in.flag(), in.flag(), answers(in));
    Message message =
        Message.stored(FORMATS.get(in.count()), ROLES.get(in.count()), Json.stored(in.rest()));
    return new Entry(seq, origin, message, pinned, checkpointId, outline);
  }

  private static List<Long> answers(Packed.Reader in) {
    List<Long> answers = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      answers.add(in.number());
    }
    return answers;
  }

  static byte[] write(Checkpoint checkpoint) {
    Summary summary = checkpoint.summary();
    return new Packed.Writer()
        .text(summary == null ? null : summary.content())
        .end(Json.of(checkpoint).bytes());
  }

  static Checkpoint checkpoint(byte[] row) {
    Packed.Reader in = new Packed.Reader(row);
    String summary = in.optionalText();
    return Checkpoint.read(Json.parse(in.rest()), summary == null ? null : new Summary(summary));
  }

  static byte[] write(Job job) {
    return new Packed.Writer().end(Json.of(job).bytes());
  }

  static Job job(byte[] row) {
    try {
      return Json.MAPPER.readValue(new Packed.Reader(row).rest(), Job.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
