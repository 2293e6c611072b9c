package dev.precis.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.precis.archive.Owner;
import dev.precis.message.Json;
import dev.precis.session.Entry;
import dev.precis.topology.UnavailableException;
import io.javalin.http.HttpStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** {@code GET .../recall}: a session's originals, found by words or fetched by {@code seq}. */
final class RecallRoute implements AutoCloseable {
  private static final int MOST_MATCHES = 100;
  private static final int MOST_BYTES = 4 * Views.PAGE_BYTES;

  private final Backend backend;
  private final Reads reads;
  private final SearchTexts texts;

  RecallRoute(Backend backend, Reads reads) {
    this.backend = backend;
    this.reads = reads;
    this.texts = new SearchTexts(Runtime.getRuntime().maxMemory() / 8, this::exists);
  }

  void recall(Call call) throws InterruptedException {
    Optional<String> words = call.text("q").filter(text -> !text.isBlank());
    Optional<String> seqs = call.text("seq");
    int limit = call.number("limit", 1, MOST_MATCHES).orElse(10);
    if (words.isPresent() == seqs.isPresent()) {
      throw Problem.badRequest("give either q, the words to look for, or seq");
    }
    SearchQuery query = SearchQuery.of(words.orElse(""));
    List<Long> named = seqs.map(RecallRoute::seqsIn).orElse(List.of());
    Originals session = Originals.open(backend, reads, call);
    LongPredicate live = session.shownInFull();

    List<Ranking.Match> matches;
    if (words.isPresent()) {
      Ranking ranking = new Ranking(query);
      texts.visit(
          session.owner(),
          session.header().lastSeq(),
          seq -> session.get(seq).message(),
          ranking::add);
      matches = ranking.best(limit, live);
    } else {
      matches = named.stream().map(seq -> new Ranking.Match(seq, 0)).toList();
    }
    call.answer(Json.object().set("matches", views(matches, query, session, live)));
  }

  void forget(String sessionId) {
    texts.forget(sessionId);
  }

  @Override
  public void close() {
    texts.close();
  }

  private static ArrayNode views(
      List<Ranking.Match> matches, SearchQuery query, Originals session, LongPredicate live)
      throws InterruptedException {
    Map<Long, Entry> entries = new HashMap<>();
    long bytes = 0;
    Set<Long> seqs = new TreeSet<>(matches.stream().map(Ranking.Match::seq).toList());
    for (long seq : seqs) {
      if (seq > session.header().lastSeq()) {
        throw new Problem(
            HttpStatus.NOT_FOUND,
            "unknown_seq",
            "there is no seq " + seq + "; the session's last is " + session.header().lastSeq());
      }
      Entry entry = session.get(seq, seqs::contains);
      bytes += entry.message().json().size();
      if (bytes > MOST_BYTES && !entries.isEmpty()) {
        throw Problem.tooLarge(
            "the matches hold over "
                + (MOST_BYTES >> 20)
                + " MiB; ask for fewer with limit or seq");
      }
      entries.put(seq, entry);
    }
    ArrayNode views = Json.array();
    for (Ranking.Match match : matches) {
      Entry entry = Objects.requireNonNull(entries.get(match.seq()));
      views.add(
          Views.item(entry)
              .put("live", live.test(match.seq()))
              .put("score", match.score())
              .put("snippet", query.snippetOf(entry.message())));
    }
    return views;
  }

  private static List<Long> seqsIn(String text) {
    List<String> each = Stream.of(text.split(",", -1)).map(String::strip).distinct().toList();
    if (each.size() > MOST_MATCHES
        || !each.stream().allMatch(seq -> seq.matches("[1-9]\\d{0,17}"))) {
      throw Call.refusal(
          "seq", text, "up to " + MOST_MATCHES + " whole numbers from 1, with commas between");
    }
    return each.stream().map(Long::valueOf).toList();
  }

  private boolean exists(Owner owner) {
    try {
      return backend
          .sessions()
          .read(owner.sessionId(), (header, rows) -> header.incarnation())
          .equals(Optional.of(owner.incarnation()));
    } catch (UnavailableException moved) {
      return false;
    }
  }
}
