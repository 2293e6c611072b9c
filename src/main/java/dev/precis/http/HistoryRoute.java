package dev.precis.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.precis.message.Conversation;
import dev.precis.message.Format;
import dev.precis.message.Message;
import dev.precis.message.Part;
import dev.precis.session.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code GET .../history}: every original message, in pages. */
final class HistoryRoute {
  private static final int PAGE = 1_000;

  private final Backend backend;
  private final Reads reads;

  HistoryRoute(Backend backend, Reads reads) {
    this.backend = backend;
    this.reads = reads;
  }

  void page(Call call) throws InterruptedException {
    Optional<Format> asked = call.format();
    boolean seqs = call.flag("seqs").orElse(false);
    int limit = call.number("limit", 1, PAGE).orElse(PAGE);
    Originals session = Originals.open(backend, reads, call);
    PageCursor start = PageCursor.of(call, session.owner()).orElse(new PageCursor(1, null));

    List<Entry> page = read(session, start.next(), limit);
    Format format =
        asked.orElse(
            start.format() == null ? Conversation.formatOf(messagesOf(page)) : start.format());
    if (page.stream().anyMatch(entry -> entry.message().format() != format)) {
      page = endingBetweenSteps(page, read(session, start.next() + page.size(), PAGE));
    }

    ObjectNode answer = Views.messages(messagesOf(page), format);
    if (seqs) {
      ArrayNode items = answer.putArray("items");
      page.forEach(entry -> items.add(Views.item(entry)));
    }
    long next = start.next() + page.size();
    call.answerPage(
        answer,
        next > session.header().lastSeq()
            ? null
            : new PageCursor(next, format).textFor(session.owner()));
  }

  private static List<Entry> read(Originals session, long from, int most)
      throws InterruptedException {
    List<Entry> entries = new ArrayList<>();
    long bytes = 0;
    for (long seq = from;
        seq <= session.header().lastSeq() && entries.size() < most && bytes < Views.PAGE_BYTES;
        seq++) {
      Entry entry = session.get(seq);
      entries.add(entry);
      bytes += entry.message().json().size();
    }
    return entries;
  }

  private static List<Message> messagesOf(List<Entry> entries) {
    return entries.stream().map(Entry::message).toList();
  }

  /**
   * Each page is converted alone, so one that parted a call from its result would say that the call
   * had none. The page ends earlier instead, or later if it is all one step.
   */
  private static List<Entry> endingBetweenSteps(List<Entry> page, List<Entry> following) {
    if (following.isEmpty()) {
      return page;
    }
    List<Entry> all = Stream.concat(page.stream(), following.stream()).toList();
    BitSet badEnds = new BitSet();
    Map<String, Deque<Integer>> open = new HashMap<>();
    for (int i = 0; i < all.size(); i++) {
      for (Part.ToolResult result : all.get(i).message().results()) {
        Deque<Integer> calls = open.get(result.callId());
        if (calls != null && !calls.isEmpty()) {
          badEnds.set(calls.pop() + 1, i + 1);
        }
      }
      for (Part.ToolCall call : all.get(i).message().calls()) {
        open.computeIfAbsent(call.id(), unused -> new ArrayDeque<>()).push(i);
        badEnds.set(i + 1);
      }
    }
    int earlier = badEnds.previousClearBit(page.size());
    return all.subList(
        0, earlier > 0 ? earlier : Math.min(all.size(), badEnds.nextClearBit(page.size())));
  }
}
