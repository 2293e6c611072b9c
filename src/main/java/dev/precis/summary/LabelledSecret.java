package dev.precis.summary;

import static dev.precis.summary.Ascii.at;

import dev.precis.summary.Credentials.Span;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the value after a word such as {@code password}, unless it is code or a placeholder. */
final class LabelledSecret {
  /** What a label promises, which decides how plain its value may be. */
  private enum Label {
    PASSWORD,
    TOKEN,
    HEADER,
    BEARER,
    LOGIN
  }

  private static final int LONGEST_VALUE = 8_192;

  /** A longer value is taken for a token whatever it holds, so that no text is read many times. */
  private static final int LONGEST_NAME = 128;

  private static final Ascii BLANK = new Ascii(" \t");
  private static final Ascii QUOTING = new Ascii("\\\"'`*");
  private static final Ascii QUOTE = new Ascii("\"'`");
  private static final Ascii ENDS_VALUE = new Ascii(" \t\r\n\"'`\\,;&()[]{}<>");
  private static final Ascii ENDS_BARE_PASSWORD = new Ascii(" \t\r\n\"'`\\");
  private static final Ascii ENDS_HEADER = new Ascii("\r\n\"'`\\");
  private static final Ascii NAME = Ascii.alphanumericAnd("_.");
  private static final Ascii LAST_OF_LABEL = new Ascii("detsnyrhlguDETSNYRHL");

  private static final List<String> PASSWORDS =
      List.of("password", "passwd", "passphrase", "_pwd", "_pass", "secret");
  private static final List<String> TOKENS =
      List.of(
          ("token apikey api_key api-key secretkey secret_key secret-key accesskey access_key"
                  + " access-key privatekey private_key accountkey subscription-key signing_key"
                  + " encryption_key master_key _auth credential credentials -signature")
              .split(" "));
  private static final Map<String, Label> WHOLE_WORDS =
      Map.of(
          "authorization", Label.HEADER,
          "proxy-authorization", Label.HEADER,
          "cookie", Label.HEADER,
          "set-cookie", Label.HEADER,
          "bearer", Label.BEARER,
          "-u", Label.LOGIN,
          "--user", Label.LOGIN);
  private static final List<String> IN_QUERY = List.of("sig", "key");
  private static final String ODBC = "Pwd";
  private static final List<String> CURSORS =
      List.of("page", "next", "continuation", "sync", "cursor", "idempotency");
  private static final Set<String> CODE_WORDS =
      Set.of(
          ("none null nil true false undefined str string bytes int bool boolean any optional"
                  + " required secretstr text varchar await new yes no")
              .split(" "));
  private static final Set<String> SCHEMES = Set.of("bearer", "basic", "token", "apikey", "bot");

  private LabelledSecret() {}

  /** What every label ends with. */
  static List<String> labels() {
    return Stream.of(PASSWORDS, TOKENS, WHOLE_WORDS.keySet(), IN_QUERY, List.of(ODBC))
        .flatMap(Collection::stream)
        .toList();
  }

  /** The secret that the word between these indexes labels, if there is one. */
  static @Nullable Span after(String text, int from, int to) {
    if (to - from < 2 || !LAST_OF_LABEL.has(text.charAt(to - 1))) {
      return null;
    }
    int sign = BLANK.skip(text, QUOTING.skip(text, to));
    char mark = at(text, sign);
    boolean assigned = (mark == '=' || mark == ':' || mark == '：') && at(text, sign + 1) != ':';
    boolean said = mark == 'i' && text.startsWith(" is ", to);
    boolean spaced = at(text, to) == ' ' && (at(text, from) == '-' || isBearer(text, from, to));
    if (!assigned && !said && !spaced && mark != '>') {
      return null;
    }
    Label label = label(text, from, to);
    if (label == null || (mark == '>' && at(text, from - 1) != '<')) {
      return null;
    }
    int start = said ? to + 4 : assigned || mark == '>' ? sign + 1 : to;
    if (assigned && (at(text, start) == '>' || at(text, start) == '=')) {
      start++;
    }
    start = BLANK.skip(text, text.startsWith("** ", start) ? start + 2 : start);
    // With nothing around its sign, as in an environment file or a URL, a plain word is a value.
    boolean tight = mark == '>' || (spaced && !assigned) || (sign == to && start == sign + 1);
    Span span = value(text, start, label, tight, mark == ':');
    return span == null || isPlaceholder(text.substring(span.from(), span.to())) ? null : span;
  }

  static boolean isPlaceholder(String value) {
    return value.isBlank()
        || value.startsWith(Redaction.MARK)
        || value.startsWith("${")
        || value.startsWith("%s")
        || value.startsWith("%(")
        || value.charAt(0) == '{'
        || value.charAt(0) == '<'
        || (value.charAt(0) == '$'
            && value.chars().skip(1).allMatch(c -> c == '_' || Character.isUpperCase(c)))
        || value.chars().allMatch(c -> c == '*' || c == '.');
  }

  private static boolean isBearer(String text, int from, int to) {
    return to - from == 6 && text.regionMatches(true, from, "bearer", 0, 6);
  }

  private static @Nullable Label label(String text, int from, int to) {
    String word = text.substring(Math.max(from, to - 40), to).toLowerCase(Locale.ROOT);
    if (endsWithAny(word, PASSWORDS) || text.startsWith(ODBC + "=", from)) {
      return Label.PASSWORD;
    } else if (endsWithAny(word, TOKENS)) {
      return CURSORS.stream().anyMatch(word::contains) ? null : Label.TOKEN;
    } else if (IN_QUERY.contains(word)) {
      return "?&".indexOf(at(text, from - 1)) >= 0 ? Label.BEARER : null;
    }
    return WHOLE_WORDS.get(word);
  }

  private static boolean endsWithAny(String word, List<String> endings) {
    for (String ending : endings) {
      if (word.endsWith(ending)) {
        return true;
      }
    }
    return false;
  }

  private static @Nullable Span value(
      String text, int start, Label label, boolean tight, boolean colon) {
    int quote = start;
    while (at(text, quote) == '\\') {
      quote++;
    }
    boolean quoted = QUOTE.has(at(text, quote));
    int from = quoted ? quote + 1 : start;
    if (label == Label.HEADER) {
      return header(text, from);
    } else if (label == Label.PASSWORD) {
      return quoted
          ? quoted(text, from, text.substring(start, from))
          : barePassword(text, from, tight, colon);
    }
    int to = ENDS_VALUE.seek(text, from, from + LONGEST_VALUE);
    String value = text.substring(from, to);
    if (value.length() > LONGEST_NAME) {
      return new Span(from, to);
    } else if (label == Label.LOGIN) {
      int password = value.indexOf(':') + 1;
      boolean login = password > 1 && !value.contains("/") && !value.matches("[\\d:]+");
      return login ? new Span(from + password, to) : null;
    }
    boolean opaque =
        (value.length() >= (label == Label.TOKEN ? 8 : 16)
                && Credentials.mixesLettersAndDigits(value))
            || (value.length() >= 20 && (quoted || value.chars().allMatch(Character::isLetter)));
    boolean code = !quoted && (at(text, to) == '(' || at(text, to) == '[' || isMember(value));
    return opaque && !code ? new Span(from, to) : null;
  }

  private static @Nullable Span header(String text, int from) {
    int word = ENDS_VALUE.seek(text, from, from + LONGEST_VALUE);
    String first = text.substring(from, word);
    if (at(text, word) == ' ' && SCHEMES.contains(first.toLowerCase(Locale.ROOT))) {
      int to = ENDS_VALUE.seek(text, word + 1, word + LONGEST_VALUE);
      return to - word > 6 ? new Span(word + 1, to) : null;
    }
    boolean opaque =
        first.indexOf('=') > 0
            || first.length() > LONGEST_NAME
            || (first.length() >= 16 && Credentials.mixesLettersAndDigits(first));
    return opaque ? new Span(from, ENDS_HEADER.seek(text, from, from + LONGEST_VALUE)) : null;
  }

  /** Up to the same quote, escaped as deeply as the opening one. */
  private static @Nullable Span quoted(String text, int from, String quote) {
    if (quote.length() > 8 || ",) ".indexOf(at(text, from)) >= 0) {
      return null;
    }
    for (int to = from; to < from + 256 && at(text, to) != '\n'; to++) {
      if (text.startsWith(quote, to) && at(text, to - 1) != '\\') {
        return new Span(from, to);
      }
    }
    return null;
  }

  private static @Nullable Span barePassword(String text, int from, boolean tight, boolean colon) {
    int to = ENDS_VALUE.seek(text, from, from + 256);
    String value = text.substring(from, to);
    char next = at(text, to);
    String lower = value.toLowerCase(Locale.ROOT);
    if (value.isEmpty() || value.startsWith("-") || CODE_WORDS.contains(lower)) {
      return null;
    }
    boolean name = NAME.skip(value, 0) == value.length();
    if (name && (next == '(' || next == '[' || isMember(value))) {
      return null;
    }
    if (name && value.chars().noneMatch(Character::isDigit)) {
      boolean variable =
          next == ',' || next == ')' || lower.endsWith("password") || lower.equals("pwd");
      boolean endsLine = ENDS_HEADER.has(next);
      return !variable && (tight || (colon && endsLine)) ? new Span(from, to) : null;
    }
    // Brackets and commas belong to a password when more of it follows them.
    int whole = ENDS_BARE_PASSWORD.seek(text, to, from + 256);
    String rest = text.substring(to, whole);
    boolean goesOn =
        next != '<' && !rest.contains("=") && rest.chars().anyMatch(Character::isLetterOrDigit);
    return value.equals("$") && !goesOn ? null : new Span(from, goesOn ? whole : to);
  }

  /** Whether it reads as {@code self.token} does. */
  private static boolean isMember(String value) {
    int dot = value.indexOf('.');
    return dot > 0
        && dot < value.length() - 1
        && NAME.skip(value, 0) == value.length()
        && value.chars().filter(Character::isDigit).count() <= 1;
  }
}
