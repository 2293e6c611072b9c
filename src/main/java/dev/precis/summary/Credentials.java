package dev.precis.summary;

import static dev.precis.summary.Ascii.at;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds credentials in one pass over a text, by their own shape or by their label. */
final class Credentials {
  /** Part of a text, from one index up to another. */
  record Span(int from, int to) {}

  private static final Ascii WORD = Ascii.alphanumericAnd("_-");
  private static final Ascii DOTTED = Ascii.alphanumericAnd("_-.");
  private static final Ascii ESCAPED = new Ascii("nrt");
  private static final Ascii ENDS_AUTHORITY = new Ascii(" \t\r\n/\"'\\<>`");
  private static final Ascii KEY_BODY = Ascii.alphanumericAnd("+/=");
  private static final Ascii KEY_SPACING = new Ascii(" \t\r\n\\");

  /** How the keys of common services begin. */
  private static final List<String> PREFIXES =
      List.of(
          ("sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_"
                  + " glpat- xoxb- xoxp- xoxa- xoxs- xoxr- xapp- AIza GOCSPX- hf_ gsk_ xai- pplx-"
                  + " r8_ nvapi- npm_ pypi- dckr_pat_ dop_v1_ shpat_ lin_api_ ntn_ tvly- ATATT")
              .split(" "));

  private static final List<String> DOTTED_PREFIXES = List.of("eyJ", "ya29.", "SG.", "hvs.");
  private static final List<String> WEBHOOKS =
      List.of("hooks.slack.com/services/", "discord.com/api/webhooks/");

  private static final List<String> AWS_PREFIXES = List.of("AKIA", "ASIA");
  private static final String SCHEME_END = "://";
  private static final String PEM = "-----BEGIN";

  /** Every word that leads to a credential holds one of these, or stands just before it. */
  private static final Sieve MARKS =
      new Sieve(
          Stream.of(
                  PREFIXES,
                  DOTTED_PREFIXES,
                  AWS_PREFIXES,
                  List.of(PEM, SCHEME_END),
                  LabelledSecret.labels())
              .flatMap(List::stream)
              .toList());

  private Credentials() {}

  /** The credentials of a text, in order and apart. */
  static List<Span> in(String text) {
    List<Span> spans = new ArrayList<>();
    int read = 0;
    for (int mark = MARKS.next(text, 0); mark >= 0; mark = MARKS.next(text, read)) {
      // The word may end before the mark does, as a scheme does before its "://".
      int start = WORD.skipBack(text, mark + 1 - SCHEME_END.length(), read);
      read = readWords(text, start, mark + 1, spans);
    }
    return spans;
  }

  /** Reads the words that start between two indexes, and says how far that took it. */
  private static int readWords(String text, int start, int limit, List<Span> spans) {
    int next = start;
    while ((next = WORD.seek(text, next, limit)) < limit) {
      // In JSON text, the n of an escaped line break is no part of the word after it.
      boolean escape = at(text, next - 1) == '\\' && ESCAPED.has(text.charAt(next));
      int from = escape ? next + 1 : next;
      int to = WORD.skip(text, next);
      Span span = startingWith(text, from, to);
      if (span != null) {
        spans.add(span);
      }
      next = span == null ? to : span.to();
    }
    return next;
  }

  static boolean mixesLettersAndDigits(String value) {
    return value.chars().anyMatch(Character::isDigit)
        && value.chars().anyMatch(Character::isLetter);
  }

  private static @Nullable Span startingWith(String text, int from, int to) {
    if (text.startsWith(SCHEME_END, to)) {
      return inUrl(text, to + SCHEME_END.length());
    }
    if (to - from == PEM.length() && text.startsWith(PEM, from)) {
      return privateKey(text, from);
    }
    if (to - from >= 16 || (at(text, to) == '.' && to - from <= 4)) {
      // A removed line of a diff, or a short option, puts a dash before the key.
      Span key = key(text, at(text, from) == '-' ? from + 1 : from, to);
      if (key != null) {
        return key;
      }
    }
    return LabelledSecret.after(text, from, to);
  }

  private static @Nullable Span key(String text, int from, int to) {
    for (String prefix : DOTTED_PREFIXES) {
      // The check on the dot before keeps a long dotted run from being read once for each part.
      if (text.startsWith(prefix, from) && at(text, to) == '.' && at(text, from - 1) != '.') {
        int end = DOTTED.skip(text, from);
        boolean key = end - from >= 36 && looksRandom(text.substring(from + 3, end));
        return key ? new Span(from, at(text, end - 1) == '.' ? end - 1 : end) : null;
      }
    }
    if (to - from == 20 && AWS_PREFIXES.contains(text.substring(from, from + 4))) {
      return text.substring(from, to).chars().allMatch(c -> c <= 'Z') ? new Span(from, to) : null;
    }
    if (to - from >= 19) {
      for (String prefix : PREFIXES) {
        if (text.startsWith(prefix, from) && to - from - prefix.length() >= 16) {
          return looksRandom(text.substring(from + prefix.length(), to))
              ? new Span(from, to)
              : null;
        }
      }
    }
    return null;
  }

  /** Tells a key from a name made of words, such as {@code sk-toggleable-control}. */
  private static boolean looksRandom(String rest) {
    int run = 0;
    int unusual = 0;
    for (int i = 0; i < rest.length() && run < 16; i++) {
      char c = rest.charAt(i);
      run = c == '-' || c == '_' || c == '.' ? 0 : run + 1;
      unusual += Ascii.isDigit(c) || Ascii.isUpper(c) ? 1 : 0;
    }
    return run >= 16 || (unusual >= 6 && mixesLettersAndDigits(rest));
  }

  private static @Nullable Span inUrl(String text, int from) {
    for (String webhook : WEBHOOKS) {
      if (text.startsWith(webhook, from)) {
        int path = from + webhook.length();
        int end = path;
        while (WORD.has(at(text, end)) || at(text, end) == '/') {
          end++;
        }
        return end > path ? new Span(path, end) : null;
      }
    }
    String authority = text.substring(from, ENDS_AUTHORITY.seek(text, from, from + 1024));
    int host = authority.lastIndexOf('@');
    int colon = authority.indexOf(':');
    boolean password =
        colon >= 0
            && colon + 1 < host
            && !LabelledSecret.isPlaceholder(authority.substring(colon + 1, host));
    return password ? new Span(from + colon + 1, from + host) : null;
  }

  /** A PEM block, or as much of one as a tool printed. */
  private static @Nullable Span privateKey(String text, int from) {
    String header = text.substring(from, Math.min(from + 48, text.length()));
    int close = header.indexOf("-----", 10);
    if (close < 0 || !header.substring(0, close).contains("PRIVATE KEY")) {
      return null;
    }
    int body = from + close + 5;
    int dashes = text.indexOf("-----", body);
    if (dashes >= 0 && dashes - body < 20_000 && text.startsWith("-----END", dashes)) {
      int last = text.indexOf("-----", dashes + 8);
      return new Span(from, last >= 0 && last - dashes < 48 ? last + 5 : dashes + 8);
    }
    int end = body;
    while (true) {
      int line = KEY_SPACING.skip(text, end);
      int lineEnd = KEY_BODY.skip(text, line);
      if (lineEnd - line < 16 && !(lineEnd - line == 1 && at(text, line - 1) == '\\')) {
        return end > body ? new Span(from, end) : null;
      }
      end = lineEnd;
    }
  }
}
